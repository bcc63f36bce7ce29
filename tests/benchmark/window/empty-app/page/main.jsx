// The least that a React window holds: a menu, a dialog, toasts, and a list of 10,000 rows made in memory.
import { Dialog, DropdownMenu } from "radix-ui";
import { createRoot } from "react-dom/client";
import { Toaster } from "sonner";
import { Virtualizer } from "virtua";

createRoot(document.getElementById("root")).render(
  <>
    <div className="list">
      <Virtualizer data={{ length: 10_000 }} itemSize={46}>
        {(_, index) => (
          <div key={index} className="line">
            <div>The title of row {index} in the list</div>
            <div>And a second line</div>
          </div>
        )}
      </Virtualizer>
    </div>
    <DropdownMenu.Root>
      <DropdownMenu.Content />
    </DropdownMenu.Root>
    <Dialog.Root>
      <Dialog.Content />
    </Dialog.Root>
    <Toaster />
  </>,
);
