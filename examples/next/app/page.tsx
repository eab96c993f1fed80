import { Chat } from './chat';
import { modelLabel } from './model';

// The label depends on the environment that the server runs in, not the one that it was built in.
export const dynamic = 'force-dynamic';

export default function Page() {
  return (
    <main>
      <h1>Model on the server, tools in the browser</h1>
      <p className="quiet">{modelLabel}</p>
      <Chat />
    </main>
  );
}
