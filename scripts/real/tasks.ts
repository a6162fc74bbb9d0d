// Small tasks whose results a program can check.

export interface Task {
  name: string;
  prompt: string;
  files: Record<string, string>;
  /** What the answer of a lookup must say. Its files must stay as they were. */
  answer?: RegExp;
  /** For a change: a module that is run beside the files, and has `equal` and `read`. */
  check?: string;
}

export const TASKS: Task[] = [
  {
    name: "read-setting",
    prompt: "Which port does config.json set?",
    files: { "config.json": '{ "host": "localhost", "port": 7319, "workers": 4 }\n' },
    answer: /\b7319\b/,
  },
  {
    name: "read-table",
    prompt: "Read stock.csv. How many lamps are in stock?",
    files: { "stock.csv": "item,count\nchair,112\nlamp,47\ndesk,23\n" },
    answer: /\b47\b/,
  },
  {
    name: "list-folder",
    prompt: "Which files are in the folder docs?",
    files: { "docs/install.md": "# Install\n", "docs/quirks.md": "# Quirks\n", "main.js": "\n" },
    answer: /install\.md[^]*quirks\.md/,
  },
  {
    name: "find-function",
    prompt: "Which file defines the function parseInvoice?",
    files: {
      "src/billing.js": "export function parseInvoice(text) {\n  return JSON.parse(text);\n}\n",
      "src/users.js": "export function findUser(id) {\n  return { id };\n}\n",
    },
    answer: /billing\.js/,
  },
  {
    name: "run-script",
    prompt: "Run the command `sh total.sh` and tell me the number that it prints.",
    files: { "total.sh": "echo $((377 * 13))\n" },
    answer: /\b4,?901\b/,
  },
  {
    name: "new-file",
    prompt: "Create the file greeting.txt with the text: hello world",
    files: {},
    check: 'equal(read("greeting.txt").trim(), "hello world");',
  },
  {
    name: "new-function",
    prompt: "Create double.js, an ES module that exports a function double(n) that returns twice n.",
    files: {},
    check: 'import { double } from "./double.js"; equal(double(21), 42);',
  },
  {
    name: "change-setting",
    prompt: "In settings.ini, change retries=3 to retries=5.",
    files: { "settings.ini": "[network]\nretries=3\ntimeout=30\n" },
    check: 'equal(read("settings.ini").trim(), "[network]\\nretries=5\\ntimeout=30");',
  },
  {
    name: "fix-typo",
    prompt: 'README.md has the typo "recieve". Correct it.',
    files: { "README.md": "# Inbox\n\nYou recieve one message a day.\n" },
    check: 'equal(read("README.md").trim(), "# Inbox\\n\\nYou receive one message a day.");',
  },
  {
    name: "fix-bug",
    prompt: "The function add in math.js gives wrong results. Fix it.",
    files: { "math.js": "export function add(a, b) {\n  return a - b;\n}\n" },
    check: 'import { add } from "./math.js"; equal(add(2, 3), 5);',
  },
];
