import fs from "node:fs";

/** The job whose harness started this process, if one did. A live harness outlasts its jobs, so it names a file. */
export function currentJob(): string | undefined {
  const { BF_JOB: id, BF_JOB_FILE: file } = process.env;
  return file ? fs.readFileSync(file, "utf8") : id;
}
