"""make_gguf.py REPOSITORY OUT: fetches a SmolLM2 model and writes it as llama.cpp reads it.

llama.cpp's own converter is not packaged, and needs PyTorch. The weights stay 32-bit floats:
conda-forge's build has no AVX, and is much slower on any other kind.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy
from huggingface_hub import hf_hub_download
from safetensors import deserialize


def add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer, config, tokenizer, chat_template):
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat_template)


def add_weights(writer, config, stored):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in deserialize(stored):
        assert tensor["dtype"] == "BF16", name
        upper_halves = numpy.frombuffer(tensor["data"], numpy.uint16).astype(numpy.uint32)
        weights = (upper_halves << 16).view(numpy.float32).reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows, where the hub's layout pairs the two halves.
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights)


def main(repository, out):
    def fetch(name):
        return Path(hf_hub_download(repository, name)).read_bytes()

    config = json.loads(fetch("config.json"))
    writer = gguf.GGUFWriter(out, "llama")
    add_shape(writer, config)
    chat_template = json.loads(fetch("tokenizer_config.json"))["chat_template"]
    add_tokenizer(writer, config, json.loads(fetch("tokenizer.json")), chat_template)
    add_weights(writer, config, fetch("model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
