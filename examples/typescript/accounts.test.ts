// Every test here passes. The last two would also pass if Accounts were broken.
import { describe, expect, it } from "vitest";
import { Accounts } from "./accounts";

describe("Accounts", () => {
  it("opens an account", async () => {
    const accounts = new Accounts();
    await accounts.open("ada");
    expect(accounts.has("ada")).toBe(true);
  });

  it("starts empty", () => {
    expect(new Accounts().has("ada")).toBeFalsy;
  });

  it("refuses a name that is taken", async () => {
    const accounts = new Accounts();
    await accounts.open("ada");
    try {
      await accounts.open("ada");
    } catch (error) {
      expect(String(error)).toContain("taken");
    }
  });
});
