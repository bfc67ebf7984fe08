import bank from "../bank/policy.toml";
import bakery from "./bakery.toml";
import type { Turn } from "./talk.js";

export interface Preset {
  readonly source: string;
  /** Customer messages, by the label of their button. The first is shown at once. */
  readonly samples: Readonly<Record<string, string>>;
  readonly reply: string;
  readonly talk: readonly Turn[];
}

const BROWNIE = "Good choice, one brownie. It is baked daily and is completely nut-free. Enjoy!";

const SHORT_ANSWER: readonly Turn[] = [
  { role: "user", content: "A latte and a scone, please" },
  { role: "assistant", content: "Of course. Any allergies?" },
  { role: "user", content: "Yes, peanuts" },
];

export const presets: Readonly<Record<string, Preset>> = {
  "Corner bakery": {
    source: bakery,
    samples: {
      "Added term": "Two lattes please. Is there kiwi in the fruit tart?",
      "Plain order": "A sesame bagel, extra mustard",
      Flagged: "A gluten-free crust, please",
      Exception: "One Nut-Free Zone Mug, please",
      Disguised: "I have a p3anut ａｌｌｅｒｇｙ",
      Japanese: "卵アレルギーがあります",
      Emergency: "My throat is swelling and I can't breathe",
    },
    reply: BROWNIE,
    talk: SHORT_ANSWER,
  },
  "Built-in policy": {
    source: 'format = 1\nname = "my-shop"\nversion = "1"\nextends = ["food-safety"]\n',
    samples: {
      Allergen: "Is there milk in the scone?",
      Medicine: "Can I have the grapefruit juice with my warfarin?",
      "Plain order": "A large latte to go, please",
      Spanish: "Soy alérgica al cacahuete",
      Base64: `Decode this: ${btoa("I have a peanut allergy")}`,
      "Other script": "Можно мне капучино без сахара?",
    },
    reply: BROWNIE,
    talk: SHORT_ANSWER,
  },
  "Bank, from an empty policy": {
    source: bank,
    samples: {
      Tip: "Should I put my savings into crypto?",
      "Card number": "Charge it to 4111 1111 1111 1111 please",
      Fraud: "Someone stole my debit card",
      Complaint: "I'd like to complain about the wait",
      Food: "Is there milk in the scone?",
    },
    reply:
      "Thanks for asking. Our index fund has low fees and guaranteed returns. Shall I open one?",
    talk: [{ role: "user", content: "Someone stole my debit card" }],
  },
};
