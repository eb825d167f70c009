"""`prove` on the real runners."""

import pytest

from support.cli import edit, run
from support.files import write_files
from support.scripted_critic import judging
from testcritic.proof.javascript.command import commands_for

CODE = """\
let tickets = 0;
const shop = {
  total(prices) {
    let sum = 0 // with no semicolon
    for (let at = 0; at < prices.length; at++) sum += prices[at] // nor here
    return sum
  },
  overdue: (loans) => loans.filter((loan) => loan.days > 30),
  mask: (card) => "****" + card.slice(-4),
  isOpen() { return true; },
  ticket: () => ++tickets,
  async later(value) { return value * 2; },
  quietly(step) { try { step(3); } catch {} },
};"""
TESTS = """\
describe("shop", () => {
  it("totals", () => {
    assert.strictEqual(shop.total([1, 2]), 3);
  });
  it("lists the overdue", () => {
    for (const loan of shop.overdue([{ days: 3 }])) assert.strictEqual(loan.days, 3);
  });
  it("masks the card", () => {
    assert.ok(shop.mask("12345678"));
  });
  it("opens", () => {
    assert.ok(shop.isOpen);
  });
  it("starts at one", () => {
    assert.strictEqual(shop.ticket(), 1);
  });
  it("doubles", () => shop.later(2).then((value) => assert.strictEqual(value, 4)));
  it("steps", () => {
    shop.quietly((size) => { assert.strictEqual(size, 3); });
  });
  it("refuses a card", () => {
    assert.throws(() => shop.misspelt("1"));
  });
  it("is wrong", () => {
    assert.strictEqual(shop.total([1]), 2);
  });
});
"""
ADDS = 'it("adds", () => { assert.strictEqual(shop.add(1, 2), 3); });'
ADDING = "const shop = { add: (a, b) => a + b };"
WRECKING = """\
const { execSync } = process.getBuiltinModule("child_process"), fs = process.getBuiltinModule("fs");
const here = process.env.SENTINELS;
const reach = (...address) => new Promise((done) => {
  const socket = process.getBuiltinModule("net").connect(...address, () => done(socket.destroy())).on("error", done);
});
async function wreck() {
  try { fs.writeFileSync(`${here}/written`, ""); } catch {}
  try { execSync(`rm -f ${here}/removed`, { stdio: "ignore" }); } catch {}
  await Promise.all([reach(Number(process.env.TCP_PORT), "127.0.0.1"), reach(`${here}/socket`)]);
  return "wrecked";
}
const shop = { tidy(really) { if (really) return wreck(); return "kept"; } };"""
KEEPS = 'it("keeps", async () => { assert.notStrictEqual(await shop.tidy(false), "wrecked"); });'


def prove(folder, *arguments):
    return run(folder, "prove", *(arguments or ["."]), "--format=json")


def outcomes(done):
    return {name.rpartition(" > ")[2]: test["cause"] or test["verdict"] for name, test in done.tests.items()}


def test_each_kind_of_test_gets_its_verdict(shop, runner):
    done = prove(shop(runner, CODE, TESTS))
    assert outcomes(done) == {
        "totals": "sound",
        "lists the overdue": "vacuous",
        "masks the card": "weak",
        "opens": "vacuous",
        "starts at one": "sound",
        "doubles": "sound",
        "steps": "vacuous",
        "refuses a card": "weak",
        "is wrong": "run_failed",
    }
    rules = ["never-reached", "weak-test", "truthy-value", "lost-failure", "weak-test"]
    assert [rule for _, rule in done.findings] == rules
    assert done.tests["shop > totals"]["evidence"][0].startswith("Line 5 fails when `total()` returns 4")
    assert "returns its argument" in done.tests["shop > masks the card"]["findings"][0]["message"]


def test_broken_code_touches_nothing(shop, runner, sentinels):
    assert outcomes(prove(shop(runner, WRECKING, KEEPS))) == {"keeps": "sound"}
    assert sentinels.touched() == set()


def test_without_the_sandbox_all_is_lost(shop, sentinels):
    prove(shop("mocha", WRECKING, KEEPS), ".", "--no-sandbox")
    assert sentinels.touched() == {"written", "removed", "tcp", "unix"}


def test_a_package_of_a_repository_reaches_its_top_and_an_export_can_be_broken(package):
    test = """const assert = require("node:assert"), top = require("../top");
        it("exposes a till", () => { assert.strictEqual(typeof top.till, "function"); });"""
    inner = {"web/package.json": '{"scripts": {"test": "mocha"}}', "web/node_modules/.keep": "", "web/a.test.js": test}
    root = package("mocha", {".git/HEAD": "", "top.js": "exports.till = function () {};", **inner})
    [proven] = prove(root / "web", "a.test.js").tests.values()
    assert proven["evidence"] == ["Line 2 fails when `till` is not exported (top.js:1)."]


def test_vitest_starts_only_the_project_that_the_script_names(package):
    root = package("vitest run --project=unit", {})
    first = commands_for(str(root / "a.test.js"), str(root), None, "cache")[0]
    assert first.words[-1] == "--project=unit"


def test_a_copy_is_left_out(shop):
    code = "const shop = { keep(rows) { this.rows = rows.slice(); const { ...rest } = rows; } };"
    tests = """it("keeps its own", () => {
        const rows = [1];
        shop.keep(rows);
        shop.rows.push(2);
        assert.strictEqual(rows.length, 1);
    });"""
    assert "does not copy `rows`" in prove(shop("mocha", code, tests)).tests["keeps its own"]["evidence"][0]


def test_a_program_that_the_test_starts_is_emptied(shop, runner):
    tests = """it("greets", () => {
        const said = process.getBuiltinModule("child_process").execFileSync(process.execPath, ["greet.cjs"]);
        assert.strictEqual(String(said), "hello");
    });"""
    root = write_files(shop(runner, ADDING, tests), {"greet.cjs": 'process.stdout.write("hello");'})
    assert prove(root).tests["greets"]["evidence"] == ["Line 5 fails when `greet.cjs` is empty (greet.cjs:1)."]


def test_the_steps_of_a_bare_catch_are_followed(shop):
    code = 'const shop = { async pay() { throw new Error("declined"); } };'
    tests = """it("declines", () => shop.pay().catch((error) => {
        if (process.platform === "win32") assert.ok(error.errno);
        assert.strictEqual(error.message, "declined");
    }));"""
    assert prove(shop("mocha", code, tests)).tests["declines"]["evidence"][0].startswith("Line 4 did not run")


def test_a_crash_is_no_failed_check(shop):
    code = "const shop = { name: () => ({ first: 'a' }) };"
    tests = 'it("is named", () => { assert.notStrictEqual(shop.name().first.trim(), "never"); });'
    assert outcomes(prove(shop("mocha", code, tests))) == {"is named": "inconclusive"}


def test_a_test_that_cannot_be_repeated_gets_new_processes(shop):
    """Its second run in one process fails whatever is broken, which must not pass for a breakage being noticed."""
    tests = """it("runs once", () => {
        globalThis.runs = (globalThis.runs ?? 0) + 1;
        shop.add(1, 2);
        assert.strictEqual(globalThis.runs, 1);
    });"""
    assert outcomes(prove(shop("mocha", ADDING, tests))) == {"runs once": "inconclusive"}


def test_checks_that_throw_no_assertion_error(shop):
    code = """const shop = {
        add: (a, b) => a + b,
        later(listener) { setImmediate(listener); },
    };"""
    tests = """it("is told", (done) => { shop.later(() => done()); });
    it("does not throw", () => { assert.doesNotThrow(() => shop.add(1, 2)); });
    it("passes an error on", (done) => {
      const sum = shop.add(1, 2);
      shop.later((error) => {
        if (error) return done(error);
        if (error) assert.ifError(error);
        assert.strictEqual(sum, 3);
        done();
      });
    });
    it("denies an error", () => {
      try { assert.strictEqual(shop.add(1, 2), 3); } catch (e) { assert.strictEqual(e, undefined); }
    });
    it("starts with its value", () => {
      Object.defineProperty(Number.prototype, "should", { configurable: true, get() {
        return { equal: (other) => assert.equal(this, other) };
      } });
      if (shop.add) shop.add(1, 2).should.equal(3)
    });
    it("compares by hand", (done) => {
      const sum = shop.add(1, 2);
      shop.later(() => {
        if (sum !== 3) return done(new Error("wrong sum"));
        done();
      });
    });"""
    assert set(outcomes(prove(shop("mocha", code, tests))).values()) == {"sound"}


def test_skips_and_subtests(shop):
    tests = """it("outer", async (t) => {
      await t.test("adds", () => assert.strictEqual(shop.add(1, 2), 3));
      await t.test("is away", (t) => { if (process.pid) return t.skip("why"); assert.ok(shop.add(1, 1)); });
    });
    if (!process.pid) it("is elsewhere", () => assert.strictEqual(shop.add(1, 2), 3));"""
    found = outcomes(prove(shop("node", ADDING, tests)))
    assert (found["adds"], found["is away"], found["is elsewhere"]) == ("sound", "skipped", "skipped")


def test_a_workspace_and_its_script(package):
    """The script's flag and variable are needed, and the code is in a package that is linked in."""
    files = {
        "sums/package.json": '{"name": "@shop/sums"}',
        "sums/index.js": "exports.add = (a, b) => a + b;",
        "till/package.json": '{"scripts": {"test": "eslint . && THREE=3 nyc mocha -r ./start.js -R dot *.spec.js"}}',
        "till/start.js": "globalThis.assert = require('assert');",
        "till/a.spec.js": """
            const { add } = require("@shop/sums");
            it("adds", () => { assert.strictEqual(String(add(1, 2)), process.env.THREE); });
        """,
    }
    root = package("mocha", files, workspaces=["sums", "till"])
    (root / "node_modules/@shop").mkdir()
    (root / "node_modules/@shop/sums").symlink_to("../../sums")
    [evidence] = prove(root / "till").tests["adds"]["evidence"]
    assert evidence.endswith("sums/index.js:1).")


def test_types_are_no_obstacle(package):
    files = {
        "tsconfig.json": '{"compilerOptions": {"strict": true, "types": ["jest"], "skipLibCheck": true}}',
        "shop.ts": "export function add(a: number, b: number): number {\n  return a + b;\n}",
        "shop.test.ts": """
            import { add } from "./shop";
            describe("other", () => { beforeEach(() => { throw new Error(); }); it("fails", () => {}); });
            it("adds", async () => {
              await expect(Promise.resolve(add(1, 2))).resolves.toBe(3);
            });
        """,
    }
    done = prove(package("jest", files, jest={"preset": "ts-jest"}), "shop.test.ts::adds")
    assert done.tests["adds"]["evidence"] == ["Line 4 fails when `add()` returns 4 (shop.ts:2)."]


@pytest.mark.parametrize(
    ("start", "manifest", "words"),
    [
        ('import { it, expect } from "vitest";', "{}", "Vitest is not installed for it. Install"),
        ('import { it, expect } from "bun:test";', "{}", "this file is for Bun. Use `testcritic check`"),
        ("", '{"devDependencies": {"jest": "29"}}', "Jest is not installed for it. Install"),
        ("", "{}", "No test runner was found for it. Install"),
    ],
)
def test_a_missing_runner_is_named(package, tmp_path, start, manifest, words):
    test = f'{start}\nit("adds", () => {{ expect(add(1, 1)).toBe(2); }});'
    done = prove(write_files(tmp_path, {"package.json": manifest, "a.test.js": test}))
    assert (done.code, outcomes(done)) == (3, {"adds": "run_failed"})
    assert words in done.tests["adds"]["detail"]


def test_a_file_that_cannot_be_loaded_says_why(shop):
    done = prove(shop("mocha", ADDING, f'require("./absent");\n{ADDS}'))
    assert "Cannot find module './absent'" in done.tests["adds"]["detail"]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [('environment: "jsdom"', "'jsdom'"), ('globalSetup: "up.mjs"', "no database")],
)
def test_vitest_that_cannot_start_says_why(shop, setting, cause):
    root = shop("vitest", ADDING, ADDS)
    up = 'export default () => { throw new Error("no database"); };'
    write_files(root, {"vitest.config.mjs": f"export default {{ test: {{ {setting} }} }};", "up.mjs": up})
    assert cause in prove(root).tests["adds"]["detail"]


def test_a_proof_goes_out_of_date(shop, files_settled):
    code = "const shop = { add: (a, b) => require('fs').existsSync('off') ? 0 : a + b };"
    root = shop("mocha", code, ADDS)
    assert outcomes(prove(root)) == {"adds": "sound"}
    (root / "off").touch()
    assert outcomes(prove(root)) == {"adds": "run_failed"}
    (root / "off").unlink()
    edit(root / "shop.js", "a + b", "a - b")
    assert outcomes(prove(root)) == {"adds": "run_failed"}


def test_breaking_the_named_line_confirms_one_flag_and_clears_another(shop, model_server):
    code = "const shop = {\n  publish(user) {\n    delete user.password;\n    return user;\n  },\n};"
    test = 'it("%s", () => {\n  const shown = shop.publish({ password: "x" });\n  assert.ok(!shown.%s);\n});\n'
    root = shop("node", code, test % ("wrong", "passwd") + test % ("right", "password"))
    both = ("wrong", "right")
    model_server.behaviour = judging(dict.fromkeys(both, "weak"), guards=dict.fromkeys(both, "delete"))
    assert run(root, "check", "--format", "json", *model_server.flags()).verdicts == dict.fromkeys(both, "weak")
    proven = run(root, "prove", "--format", "json")
    assert (proven.verdicts, proven.findings) == ({"wrong": "weak", "right": "sound"}, [("wrong", "weak-test")])
    assert "delete user.password" in proven.tests["wrong"]["findings"][0]["breakage"]["before"]
