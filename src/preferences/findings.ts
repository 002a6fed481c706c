/** Something wrong with a file, whose path is inside Brain/. */
export interface VaultFinding {
  severity: "error" | "warning";
  code: string;
  path: string;
  message: string;
}

export function warning(code: string, path: string, message: string): VaultFinding {
  return { severity: "warning", code, path, message };
}

export function error(code: string, path: string, message: string): VaultFinding {
  return { severity: "error", code, path, message };
}

export const isError = ({ severity }: VaultFinding) => severity === "error";
