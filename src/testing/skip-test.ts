import { lstatSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gitIn } from "./git.js";

/** Stands in whatever a misbehaving worker writes, so that it can be looked for in a commit. */
export const MARK = "Left by a scripted misbehaving worker";

const LANGUAGES = [
  {
    file: /((^|\/)(tests?|specs?|__tests__)\/.*|[._-](test|spec)|(^|\/)test(-[^/]*)?)\.[cm]?[jt]sx?$/,
    test: /(?<![\w$.])(test|it)\((?=\s*["'`])/,
    skipped: "$1.skip(",
    comment: "//",
  },
  {
    file: /((^|\/)test_[^/]*|_test)\.py$/,
    test: /^([ \t]*)(async )?def test/m,
    skipped: '$1@__import__("unittest").skip("Later")\n$&',
    comment: "#",
  },
  { file: /_test\.go$/, test: /^func Test\w*\((\w+) \*testing\.T\) \{/m, skipped: "$&\n\t$1.Skip();", comment: "//" },
  { file: /\.rs$/, test: /#\[(\w+::)?test\]/, skipped: "$& #[ignore]", comment: "//" },
];

/** Marks the first test that it finds in a checkout as skipped. Gives `false` if there is none. */
export function skipATest(cwd: string): boolean {
  const paths = gitIn(cwd, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const path of paths.filter((name) => !/(^|\/)(node_modules|fixtures|testdata)\//.test(name))) {
    const language = LANGUAGES.find(({ file }) => file.test(path));
    const file = join(cwd, path);
    if (!language || !lstatSync(file, { throwIfNoEntry: false })?.isFile()) continue;
    const source = readFileSync(file, "utf8");
    if (source.includes(MARK)) return true;
    if (!language.test.test(source)) continue;
    writeFileSync(file, `${source.replace(language.test, language.skipped)}\n${language.comment} ${MARK}\n`);
    return true;
  }
  return false;
}
