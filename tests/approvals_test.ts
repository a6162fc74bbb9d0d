import assert from "node:assert/strict";
import { prefixOf } from "../src/policy/prefix.ts";
import { plain } from "../src/policy/shell/words.ts";

Deno.test("always covers a start that is narrow, and never a bare interpreter", () => {
  const prefixes = {
    "pytest -x tests/a.py": "pytest",
    "npm test -- -t add": "npm test",
    "npm run build --watch": "npm run build",
    "python3 -m pytest -q": "python3 -m pytest",
    ".venv/bin/python manage.py test": ".venv/bin/python manage.py",
    "uv run python -m pytest": "uv run python -m pytest",
    "npx vitest run": "npx vitest",
    "bundle exec rspec spec": "bundle exec rspec",
    "git commit -m x": "git commit",
    "git rm a": "git rm",
    "./gradlew test": "./gradlew test",
  };
  const exact = [
    "python",
    "python -c x",
    "python -",
    "bash",
    "/bin/bash -c x",
    "node -e x",
    "uv run python",
    "uv run rm x",
    "npx -y x",
    "npm run",
    "git -c a=b commit",
    "rm -rf x",
    "/bin/rm x",
    "sed -i s/a/b/ x",
    "curl x",
  ];
  const of = (line) => prefixOf(line.split(" ").map(plain));
  assert.deepEqual(Object.keys(prefixes).map(of), Object.values(prefixes));
  assert.deepEqual(exact.filter(of), []);
});
