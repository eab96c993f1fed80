export type Caller = { type: 'direct' } | { type: 'program'; caller_id: string };

/** The fields of every kind of call item. */
export interface Item {
  type: string;
  status?: string | null;
  id?: string | null;
  call_id?: string;
  name?: string;
  namespace?: string | null;
  arguments?: string;
  input?: string;
  action?: { max_output_length?: number | null };
  actions?: object[];
  operation?: object;
  pending_safety_checks?: { id: string }[];
  environment?: { type: string } | null;
  caller?: Caller | null;
  execution?: string;
  content?: { type: string; parsed?: unknown }[];
  parsed_arguments?: unknown;
}
