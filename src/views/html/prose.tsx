// A model's Markdown. The parser's tokens become JSX, so no HTML of anyone else's making is let in.
import MarkdownIt, { type Token } from "markdown-it";
import { type ComponentChild, h, type JSX } from "preact";
import { isSafeLink, MAX_LEVEL } from "../markdown-rules.ts";
import { Block, Text } from "./text.tsx";

const parser = new MarkdownIt({ html: false, breaks: true }).disable("text_join");
// Every link is parsed, so that one which is not safe can be shown as words.
parser.validateLink = () => true;

/** How far past the last piece of text the next is looked for in the source. */
const REACH = 4000;

/** Shows a piece of text that begins at `offset` in the source. */
export type Annotate = (text: string, offset: number) => ComponentChild;

export function Prose({ text, annotate }: { text: string; annotate?: Annotate }): JSX.Element {
  const tokens = parser.parse(text, {});
  const isTooDeep = (token: Token): boolean => token.level > MAX_LEVEL || !!token.children?.some(isTooDeep);
  if (tokens.some(isTooDeep)) return <Block text={text} />;

  // Tokens do not know their offsets, but they come in the order of the source.
  let cursor = 0;
  const words = (piece: string, isInLink = false): ComponentChild => {
    const ahead = annotate ? text.slice(cursor, cursor + piece.length + REACH).indexOf(piece) : -1;
    if (ahead < 0) return <Text text={piece} />;
    cursor += ahead + piece.length;
    return isInLink ? <Text text={piece} /> : annotate?.(piece, cursor - piece.length);
  };
  return <div class="prose">{nodes(tokens, words)}</div>;
}

type Words = (piece: string, isInLink?: boolean) => ComponentChild;

function nodes(tokens: Token[], words: Words): ComponentChild[] {
  const open: { token: Token; siblings: ComponentChild[] }[] = [];
  let children: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, siblings: children });
      children = [];
    } else if (token.nesting === -1) {
      const { token: opening, siblings } = open.pop()!;
      siblings.push(element(opening, children));
      children = siblings;
    } else {
      const isInLink = open.some((each) => each.token.tag === "a");
      children.push(leaf(token, isInLink ? (piece) => words(piece, true) : words));
    }
  }
  return children;
}

function element(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  if (token.tag === "a") {
    const address = String(token.attrGet("href"));
    return isSafeLink(address)
      ? <a href={address} rel="noreferrer noopener" title={address}>{children}</a>
      : (
        <>
          {children}{" "}
          <span class="quiet">
            (<Text text={address} />)
          </span>
        </>
      );
  }
  // The page's outline is the page's own.
  if (token.type === "heading_open") return <p class={`heading ${token.tag}`}>{children}</p>;
  const alignment = String(token.attrGet("style")).match(/right|center/)?.[0];
  return h(token.tag, { class: alignment, start: token.attrGet("start") }, children);
}

function leaf(token: Token, words: Words): ComponentChild {
  switch (token.type) {
    case "inline":
      return nodes(token.children ?? [], words);
    case "code_inline":
      return <code>{words(token.content)}</code>;
    case "fence":
    case "code_block":
      return (
        <div class="block">
          <pre><code>{token.content.split(/(?<=\n)/).map((line) => words(line))}</code></pre>
        </div>
      );
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "image":
      return (
        <span class="quiet">
          <Text text={`[image: ${token.content} ${token.attrGet("src")}]`} />
        </span>
      );
    case "text_special":
      return <Text text={token.content} />;
    default:
      return words(token.content);
  }
}
