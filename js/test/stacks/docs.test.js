import { after } from "node:test";
import { testExamples } from "../support/docs.js";
import { startChatModel } from "../support/servers.js";

const model = await startChatModel();
after(model.stop);

const env = { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "test-key", MODEL: "scripted" };
testExamples("ai-sdk.md", env);
testExamples("providers.md", env);
