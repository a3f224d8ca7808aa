// Loaded before each of the manual's programs, so that whatever model they name is a scripted one.
import { MockProviderV4 } from "ai/test";
import { scriptedModel, terminal } from "./model.js";

const provider = new MockProviderV4();
provider.languageModel = () => scriptedModel([terminal("call_1", "echo $((6*7))")]);
globalThis.AI_SDK_DEFAULT_PROVIDER = provider;
