import { isBinary, wrongType } from "../ffi/arguments.js";
import { call } from "../ffi/core.js";
import {
  type Decision,
  fromWire,
  type Outcome,
  toWire,
  type Verdict,
  type WireVerdict,
} from "../ffi/verdict.js";
import type { Engine } from "../gate/engine.js";
import type { ConversationOptions, Release } from "../gate/options.js";

/** The result of checking a conversation. `blocked`, `response` and `decision` are the verdict's. */
export type Conversation<Message> = Outcome & {
  /** About the newest customer turn. */
  readonly verdict: Verdict;
  readonly decision: Decision;
  /** What to send to the model. Messages that needed no change are the caller's own objects. */
  readonly messages: Message[];
  /** A health matter came up in some turn, so staff should see the order. */
  readonly healthRaised: boolean;
  /** The mode in which to scrub the reply. */
  readonly release: Release;
};

interface Answer<Message> {
  verdict: WireVerdict;
  health_raised: boolean;
  release: Release;
  text: string;
  edits: { index: number; message: Message | null }[];
}

/** @internal `text` is the newest customer turn, for the reviewer and the keyed hash. */
export interface Checked<Message> {
  conversation: Conversation<Message>;
  text: string;
}

/** The core reads no images or audio, so their bytes need not cross. */
function withoutBinary(this: Record<string, unknown>, key: string, value: unknown): unknown {
  return isBinary(this[key]) ? "" : value;
}

function summarise<Message>(
  verdict: Verdict,
  messages: Message[],
  healthRaised: boolean,
  release: Release,
) {
  const { blocked, response, decision } = verdict;
  const conversation = { verdict, blocked, response, decision, healthRaised, release };
  // Not enumerable, so that logging the result logs no customer text.
  return Object.freeze(
    Object.defineProperty(conversation, "messages", { value: messages }),
  ) as Conversation<Message>;
}

/** @internal `reviewed` takes the place of the core's own verdict on the newest turn. */
export function checkConversation<Message>(
  engine: Engine,
  messages: readonly Message[],
  { locale, history, note, release }: ConversationOptions,
  reviewed?: Verdict,
): Checked<Message> {
  if (!Array.isArray(messages)) throw wrongType("messages", "an array", messages);
  const request = {
    messages,
    locale,
    history,
    note,
    release,
    verdict: reviewed && toWire(reviewed),
  };
  let answer: Answer<Message>;
  try {
    answer = call(engine, "check_messages", JSON.stringify(request, withoutBinary));
  } catch (error) {
    const verdict = engine.failed(error, locale ?? undefined);
    // Nothing is known about the turns, so assume the worst of them.
    return {
      conversation: summarise(verdict, verdict.blocked ? [] : [...messages], true, "reply"),
      text: "",
    };
  }
  const edited: (Message | null)[] = [...messages];
  for (const { index, message } of answer.edits) edited[index] = message;
  const kept = edited.filter((message) => message !== null);
  return {
    conversation: summarise(fromWire(answer.verdict), kept, answer.health_raised, answer.release),
    text: answer.text,
  };
}
