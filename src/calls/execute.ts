import type { Ticket, TicketClient } from '../pool/ticket.js';
import { toError } from '../shared/errors.js';
import type { Failed, Input, Returned, Returns } from '../shared/protocol.js';
import type { Call } from './call.js';

/** Runs one job of a call where its tool lives, under the call's limits. */
export function execute<Kind extends 'check' | 'answer' | 'value'>(
  call: Call,
  ticket: Ticket,
  kind: Kind,
  input: Input,
): Promise<Returned<Returns[Kind]> | Failed> {
  const { settings, services, onFault } = call.context;
  const { key, callId, name } = call.identity;
  const client: TicketClient = {
    key,
    graceMs: settings.of(ticket.tool, 'cancelGraceMs'),
    onRepair: (repaired) => call.noteRepair(repaired),
  };
  if (kind !== 'check') {
    client.onSetUp = () => call.move({ phase: 'setting_up' });
    client.onStart = (worker) => call.move({ phase: 'running', worker });
    client.onProgress = (value) => services.ledger.tell(call, { type: 'progress', value });
    client.onLateFailure = ({ error, severity }) => {
      if (error.code !== 'tool_error') return;
      onFault(call, { source: 'cancelled_teardown', severity, cause: toError(error, severity), quotesTool: true });
    };
  }
  const { app, maxOutputChars } = settings;
  const timeoutMs = settings.of(ticket.tool, 'timeoutMs');
  return ticket.run({ kind, name, callId, input, app, timeoutMs, maxOutputChars }, client);
}
