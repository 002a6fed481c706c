import { findBrainRoot } from "../../config/brain.ts";
import { problemLine } from "../../runtime/reports/problem.ts";
import { type Validation, validateAll } from "../../runtime/reports/validate.ts";
import { fail, type GlobalOptions, print } from "../output.ts";

export async function validate(options: GlobalOptions) {
  const validation = await validateAll(findBrainRoot(options.brain));
  const problems = validation.problems.map(({ file, error }) => ({ file, error }));
  print(options, { ...validation, problems }, () => show(validation));
  if (!validation.valid) fail();
}

function show({ valid, problems, warnings }: Validation): string {
  const errors = problems.map(problemLine);
  const lines = [...errors, ...warnings.map((warning) => `warning: ${warning}`)];
  return (valid ? [...lines, "The brain is valid."] : lines).join("\n");
}
