import * as z from "zod";
import { block } from "./fields.ts";

const paths = z.array(z.string().min(1)).optional();

const host = z
  .string()
  .regex(/^(\*\.)?[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/i, "must be a host such as github.com or *.github.com, with no URL");

const openings = block({
  write: paths.describe("Further folders that it may read and change."),
  read: paths.describe("Further folders that it may read."),
  network: z.array(host).optional().describe("The hosts that its commands may reach."),
  variables: z
    .array(z.string().regex(/^[A-Za-z_]\w*$/, "must be the name of a variable"))
    .optional()
    .describe("For a command: the variables that it inherits, such as its model's key."),
});

export const sandbox = z
  .union([z.boolean(), openings])
  .describe("Confines the model's commands and file tools to the working folder, without a network.");
