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
});

export const sandbox = z
  .union([z.boolean(), openings])
  .describe("Confines the model's commands and file tools to the working folder, without a network.");
