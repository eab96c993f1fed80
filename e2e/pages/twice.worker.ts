// Loads its own script again, as WebKit does when a lazy chunk imports from it. The chunk then sees the second copy.
import { defineTool, FatalError, serveTools, transfer } from 'toolpool/worker';

self.latest = { FatalError, transfer };

const onLane = (run) => defineTool({ description: 'Runs after the second load.', lane: 'only', run });

serveTools({
  load_again: onLane(async () => void (await import(/* @vite-ignore */ `${location.href}?again`))),
  count: onLane(() => (self.runs = (self.runs ?? 0) + 1)),
  has_two_copies: onLane(() => self.latest.FatalError !== FatalError),
  fail: onLane(() => Promise.reject(new self.latest.FatalError('It is over'))),
  open_port: onLane(() => {
    const { port1 } = new MessageChannel();
    return self.latest.transfer({ port: port1 }, [port1]);
  }),
});
