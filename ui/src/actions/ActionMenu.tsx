import { t } from "i18next";
import { Check } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { Fragment } from "react";
import { describeChord } from "../components/keyboard";
import { choiceHeading, labelOf } from "./catalogue";
import { type Menu, useMenu } from "./menu";
import type { BoundAction } from "./registry";

export function ActionMenu() {
  const { menu, serial } = useMenu();
  return menu && <OpenMenu key={serial} {...menu} />;
}

function OpenMenu({ anchor: { left, top, width, height }, groups, returnFocus }: Menu) {
  let chosen: BoundAction | undefined;
  let wasClickedAway = false;
  return (
    <DropdownMenu.Root open modal={false} onOpenChange={() => useMenu.setState({ menu: undefined })}>
      <DropdownMenu.Trigger
        className="menu-anchor"
        style={{ left, top, width, height }}
        tabIndex={-1}
        aria-label={t("common.more")}
      />
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="popup menu"
          align={width > 0 ? "end" : "start"}
          sideOffset={2}
          collisionPadding={8}
          loop
          onPointerDownOutside={() => {
            wasClickedAway = true;
          }}
          // The action runs last, so that a dialog or editor takes the focus from where it was before the menu.
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (!wasClickedAway) returnFocus();
            chosen?.run();
          }}
        >
          {groups.map((group, index) => (
            <Fragment key={group[0]?.group}>
              {index > 0 && <DropdownMenu.Separator />}
              {choiceHeading(group[0]?.group) && (
                <DropdownMenu.Label className="menu-heading">{choiceHeading(group[0]?.group)}</DropdownMenu.Label>
              )}
              {group.map((action) => (
                <Item
                  key={labelOf(action)}
                  action={action}
                  onSelect={() => {
                    chosen = action;
                  }}
                />
              ))}
            </Fragment>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

function Item({ action, onSelect }: { action: BoundAction; onSelect: () => void }) {
  const checked = action.checked?.();
  const Row = checked === undefined ? DropdownMenu.Item : DropdownMenu.CheckboxItem;
  return (
    <Row
      className="menu-item"
      data-action={action.id}
      data-danger={action.danger}
      checked={checked}
      onSelect={onSelect}
    >
      <action.icon />
      <span className="grow">{labelOf(action)}</span>
      {checked && <Check />}
      {action.keys?.[0] && <kbd>{describeChord(action.keys[0])}</kbd>}
    </Row>
  );
}
