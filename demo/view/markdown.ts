// A model's Markdown as HTML that runs nothing and fetches nothing.
import markdownIt from 'markdown-it';

const markdown = markdownIt({ html: false, breaks: true });
const { rules } = markdown.renderer;
const { escapeHtml } = markdown.utils;

// Any other link stays text. A relative one would lead into this site.
markdown.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);
// In a new tab, since leaving the page ends the chat.
rules.link_open = (tokens, index) => {
  const url = escapeHtml(`${tokens[index]!.attrGet('href')}`);
  return `<a href="${url}" title="${url}" target="_blank" rel="noopener noreferrer">`;
};
// An image's address could carry the user's data to any host, without a click.
rules.image = (tokens, index) => `<i>[Image not loaded: ${escapeHtml(tokens[index]!.content || 'no description')}]</i>`;
// A reply's headings all rank below the page's own.
rules.heading_open = (tokens, index) => `<h3 class="${tokens[index]!.tag}">`;
rules.heading_close = () => '</h3>\n';
// A wide table scrolls in a box of its own, which the keyboard can reach.
rules.table_open = () => '<div class="table-box" tabindex="0"><table>';
rules.table_close = () => '</table></div>\n';

/** The HTML of each top-level block, which is one element. */
export function blocksOf(source: string): string[] {
  const tokens = markdown.parse(source, {});
  const blocks: string[] = [];
  let start = 0;
  for (const [index, { level, nesting }] of tokens.entries()) {
    if (level > 0 || nesting === 1) continue;
    blocks.push(markdown.renderer.render(tokens.slice(start, index + 1), markdown.options, {}).trim());
    start = index + 1;
  }
  return blocks;
}
