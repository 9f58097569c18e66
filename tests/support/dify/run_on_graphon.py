"""Runs a chatflow on Dify's engine. This script runs in .venv-graphon; the tests do not import it.

Reads {"dsl", "inputs"} as JSON lines, and prints {"answer", "prompt"} for each. Only the LLM is stubbed,
because Dify reaches it through a plugin daemon: the stub echoes the user's message.
"""

import json
import sys

import graphon.dsl
import graphon.dsl.node_factory
from graphon.model_runtime.entities.common_entities import I18nObject
from graphon.model_runtime.entities.llm_entities import LLMResultChunk, LLMResultChunkDelta
from graphon.model_runtime.entities.message_entities import AssistantPromptMessage
from graphon.model_runtime.entities.model_entities import AIModelEntity, FetchFrom, ModelType

CREDENTIALS = {"model_credentials": [{"vendor": "openai", "values": {"api_key": "unused"}}]}
prompts = []


class StubLanguageModel:
    stop = None

    def __init__(self, *, provider, model_name, parameters, **_):
        self.provider, self.model_name, self.parameters = provider, model_name, parameters

    def get_model_schema(self):
        return AIModelEntity(
            model=self.model_name,
            label=I18nObject(en_US=self.model_name),
            model_type=ModelType.LLM,
            fetch_from=FetchFrom.PREDEFINED_MODEL,
            model_properties={},
        )

    def get_llm_num_tokens(self, prompt_messages):
        return 0

    def invoke_llm(self, *, prompt_messages, **_):
        prompts.append([message.get_text_content() for message in prompt_messages])
        reply = AssistantPromptMessage(content=f"<think>Hm.</think>You said: {prompts[-1][-1]}.")
        yield LLMResultChunk(model=self.model_name, delta=LLMResultChunkDelta(index=0, message=reply))


graphon.dsl.node_factory.SlimLLM = StubLanguageModel
for line in sys.stdin:
    request = json.loads(line)
    *_, last_event = graphon.dsl.loads(
        request["dsl"], credentials=CREDENTIALS, start_inputs=request["inputs"]
    ).run()
    print(json.dumps({"answer": last_event.outputs["answer"], "prompt": prompts[-1]}), flush=True)
