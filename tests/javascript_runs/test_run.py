"""`run` on the real runners."""

import subprocess

from support.cli import run_child

CODE = """\
const shop = {
  overdue: (loans) => loans.filter((loan) => loan.days > 30),
  isOpen() { return true; },
  on(event, listener) { if (event === "sale") listener(3); },
};"""
TESTS = """\
it("lists none", () => {
  for (const loan of shop.overdue([{ days: 3 }])) assert.strictEqual(loan.days, 3);
});
it("lists one", () => {
  for (const loan of shop.overdue([{ days: 40 }])) {
    const days = loan.days // with no semicolon
    assert.strictEqual(days, 40);
  }
});
it("opens", () => {
  assert.ok(shop.isOpen);
});
it("hears a sale", () => {
  shop.on("error", (error) => assert.ifError(error));
  shop.on("sale", (price) => assert.strictEqual(price, 3));
});
it("is sent away", () => {
  const sent = String((assert, sizes) => { for (const size of sizes) assert.ok(size); });
  new Function(`return ${sent}`)()(assert, [3]);
});
it("hears a refund", () => {
  shop.on("refund", (price) => assert.strictEqual(price, 3));
});
"""
DEAD = [("lists none", "never-reached"), ("opens", "truthy-value"), ("hears a refund", "never-reached")]


def watch(folder, *arguments):
    return run_child(folder, "run", "--format=json", "--", "npm", "test", "--", *arguments)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_checks_that_never_ran_are_found(shop, runner):
    root = shop(runner, CODE, TESTS)
    before = contents(root)
    done = watch(root)
    assert (done.findings, done.report["complete"], contents(root)) == (DEAD, True, before), done.err


def test_a_filter_explains_what_did_not_run(shop):
    tests = """
        it("lists nothing to complain of", (done) => {
          const late = shop.overdue([]);
          if (late.length !== 0) return done(late);
          done();
        });
    """
    assert watch(shop("mocha", CODE, TESTS + tests), "--grep", "lists").findings == DEAD[:1]


def test_a_test_whose_hook_failed_was_not_skipped(shop):
    tests = """
        it("opens", () => { assert.ok(shop.isOpen()); });
        describe("with a till", () => {
          before(() => { throw new Error("no till"); });
          it("sells", () => { assert.ok(shop.isOpen()); });
        });
    """
    done = watch(shop("mocha", CODE, tests))
    assert done.verdicts == {"opens": "sound", "with a till > sells": "sound"}


def test_types_are_still_checked_and_snapshots_written(package):
    files = {
        "tsconfig.json": '{"compilerOptions": {"strict": true, "types": ["jest"], "skipLibCheck": true}}',
        "shop.ts": "export const names = (): (string | null)[] => ['a'];",
        "shop.test.ts": """
            import { names } from "./shop";
            it("names", () => {
              for (const name of names()) {
                if (name === null) return;
                expect(name.length).toMatchInlineSnapshot();
              }
            });
            it("counts", () => { for (const name of names()) expect([name].length).toMatchInlineSnapshot(); });
        """,
    }
    root = package("jest", files, jest={"preset": "ts-jest", "prettierPath": None})
    before = (root / "shop.test.ts").read_text()
    done = watch(root, "--ci=false")
    assert (root / "shop.test.ts").read_text() == before.replace("Snapshot()", "Snapshot(`1`)"), done.err
    assert watch(root).verdicts == {"names": "sound", "counts": "sound"}


def test_a_later_plain_run_meets_no_probe(package):
    files = {
        "shop.ts": "export const names = (): string[] => [];",
        "shop.test.ts": """
            import assert from "node:assert";
            import { it } from "node:test";
            import { names } from "./shop";
            it("names", function own() {
              for (const name of names()) assert.equal(name, "a");
              console.log(/_{2}tc/.test(String(own)) ? "probed" : "plain");
            });
        """,
    }
    root = package("tsx --test shop.test.ts", files)
    assert watch(root).findings == [("names", "never-reached")]
    assert "plain\n" in subprocess.run(["npm", "test"], cwd=root, capture_output=True, text=True).stdout


def test_a_matcher_that_is_not_modelled_may_forbid_the_call(shop):
    tests = """
        it("is not told", () => { shop.on("refund", () => { expect(false).toBeSo("told"); }); });
        it("has no trouble", () => {
          shop.on("error", (error) => { expect(error).toBeAbsent(); shop.close(); });
          assert.ok(shop.isOpen());
        });
        it("has trouble", () => { shop.on("error", (error) => { expect(error).toHaveCode(3); }); });
        it("hears a refund", () => { shop.on("refund", (price) => { expect(price).toBeOdd(); }); });
    """
    dead = [("has trouble", "never-reached"), ("hears a refund", "never-reached")]
    assert watch(shop("jest", CODE, tests)).findings == dead


def test_a_test_may_skip_itself_by_returning(shop):
    tests = """
        const hasPrinter = (files) => files.existsSync("printer");
        it("prints", async () => {
          const files = await import("node:fs");
          if (!hasPrinter(files)) return;
          files.writeFileSync("printer", shop.overdue([]).join());
          assert.ok(shop.isOpen());
        });
        it("says so", () => {
          if (!shop.overdue([])[0]) { console.warn("no debts; skipping"); return; }
          assert.ok(shop.isOpen());
        });
        it("collects", () => {
          if (!shop.overdue([])[0]) return;
          assert.ok(shop.isOpen());
        });
    """
    assert watch(shop("mocha", CODE, tests)).findings == [("collects", "never-reached")]


def test_checks_that_need_not_run(shop):
    tests = """
        import { expectTypeOf } from "vitest";
        const pause = (fails) => new Promise((resolve, reject) => (fails ? reject(new Error()) : resolve()));
        it("has types", () => { shop.on("refund", (price) => { expectTypeOf(price).toEqualTypeOf<number>(); }); });
        it("is not told", () => { shop.on("refund", () => t.fail("told")); assert.ok(shop.isOpen()); });
        it("is sent away", () => {
          const sent = String(() => { return [3]; });
          for (const size of [eval][0](`(${sent})`)()) assert.strictEqual(size, 3);
        });
        it("ends early", () => {
          shop.on("refund", (error) => assert.ok(!error));
          assert.ok(shop.isOpen());
        });
        it("is not heard", () => {
          let heard = false;
          shop.on("refund", (price) => { assert.strictEqual(price, 3); heard = true; });
          assert.strictEqual(heard, false);
        });
        it("recovers", async () => {
          let state;
          try { await pause(shop.isOpen()); await pause(false); } catch { state = "recovered"; }
          assert.strictEqual(state, "recovered");
        });
    """
    done = watch(shop("vitest", CODE, tests))
    assert (done.code, done.findings) == (0, [])
