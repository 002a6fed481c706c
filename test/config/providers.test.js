import { expect, test } from "vitest";
import * as z from "zod";
import { providers } from "../../src/config/providers.ts";

// A secret that is not declared would reach the harness, and could show in an error.
test.each(Object.keys(providers))("%s declares each key that names a variable as a secret", (kind) => {
  const { properties } = z.toJSONSchema(providers[kind], { io: "input" });
  const variables = Object.keys(properties).filter((key) => properties[key].description?.includes("secrets.env"));

  expect(providers[kind].traits.secrets).toEqual(variables);
});
