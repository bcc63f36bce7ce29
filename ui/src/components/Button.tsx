import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface ButtonProps extends ComponentProps<"button"> {
  tone?: "plain" | "primary" | "danger" | "link";
}

export function Button({ tone = "plain", ...props }: ButtonProps) {
  return <button type="button" className="button" data-tone={tone} {...props} />;
}

interface IconButtonProps extends ComponentProps<"button"> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ icon: Icon, label, ...props }: IconButtonProps) {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...props}>
      <Icon />
    </button>
  );
}
