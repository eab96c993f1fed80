import { getToolName, type DynamicToolUIPart, type ToolUIPart } from 'ai';
import type { CallSnapshot, ToolImage, ToolPool } from 'toolpool';

interface Props {
  part: ToolUIPart | DynamicToolUIPart;
  /** The call as the pool sees it, until it has a result. */
  live?: CallSnapshot;
  decide: ToolPool['decide'];
}

export function Call({ part, live, decide }: Props) {
  const state = live?.phase ?? part.state;
  const output = part.output as string | { text: string; images?: ToolImage[] } | undefined;
  const { text, images = [] } = typeof output === 'object' ? output : { text: output };
  return (
    <section className="call" data-state={state}>
      <code>
        {getToolName(part)} {JSON.stringify(live?.arguments ?? part.input)}
      </code>
      <div>{text ?? part.errorText ?? `${state.replace(/[-_]/, ' ')} ${live?.progress ?? ''}`}</div>
      {images.map(({ mediaType, base64 }, index) => (
        <img key={index} alt={text} src={`data:${mediaType};base64,${base64}`} />
      ))}
      {live?.phase === 'awaiting_approval' && (
        <fieldset>
          <button onClick={() => decide(live.key, { decision: 'approve' })}>Approve</button>
          <button onClick={() => decide(live.key, { decision: 'reject' })}>Reject</button>
        </fieldset>
      )}
    </section>
  );
}
