import { element } from './dom.js';
import { blocksOf } from './markdown.js';

const MIN_PAUSE_MS = 30;
/** A long text takes longer to draw, so it is drawn less often: drawing gets a tenth of the page's time. */
const PAUSE_PER_MS = 9;

/** Markdown that is drawn as it arrives. A block that has not changed keeps its element, and so its selection. */
export class StreamedText {
  readonly root = element('div', 'markdown');
  #source = '';
  #drawn: string[] = [];
  #pauseMs = 0;
  #timer?: ReturnType<typeof setTimeout>;

  add(text: string): void {
    this.#source += text;
    this.#timer ??= setTimeout(() => this.flush(), this.#pauseMs);
  }

  /** Draws what is waiting to be drawn. */
  flush(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;

    const began = performance.now();
    const blocks = blocksOf(this.#source);
    let same = 0;
    while (same < blocks.length && blocks[same] === this.#drawn[same]) same++;
    for (const stale of [...this.root.children].slice(same)) stale.remove();
    this.root.insertAdjacentHTML('beforeend', blocks.slice(same).join(''));
    this.#drawn = blocks;
    // Forces the layout, so that its time is counted too.
    this.root.getBoundingClientRect();
    this.#pauseMs = Math.max(MIN_PAUSE_MS, (performance.now() - began) * PAUSE_PER_MS);
  }
}
