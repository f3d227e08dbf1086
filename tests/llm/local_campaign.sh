#!/usr/bin/env bash
# local_campaign.sh [CAMPAIGN-OPTION...]: takes a small model behind Ollama through every stage,
# on one section of RFC 5321 and two servers.
# It needs micromamba. The server and the model are kept under the build folder.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
build=$(realpath "${CORNERCASE_BUILD:-$here/../../build}")
repository=${LOCAL_MODEL:-HuggingFaceTB/SmolLM2-360M-Instruct}
kept=$build/local-model
name=${repository##*/}

# conda-forge's Ollama picks code for the processor at hand. Its llama.cpp has no AVX.
mkdir -p "$kept"
[ -x "$kept/ollama/bin/ollama" ] ||
    micromamba create --quiet --yes --prefix "$kept/ollama" --channel conda-forge 'ollama=0.24=cpu*'
if [ ! -f "$kept/$name/Modelfile" ]; then
    python3 -m venv "$kept/python"
    "$kept/python/bin/pip" install --quiet huggingface_hub
    for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
        "$kept/python/bin/hf" download --quiet --local-dir "$kept/$name" "$repository" "$file"
    done
    cat >"$kept/$name/Modelfile" <<'END'
FROM .
TEMPLATE """<|im_start|>user
{{ .Prompt }}<|im_end|>
<|im_start|>assistant
"""
PARAMETER num_thread 1
PARAMETER top_k 1
END
fi

# Root can take the network away once all is fetched.
if [ "$EUID" = 0 ] && [ -z "${LOCAL_OFFLINE:-}" ]; then
    LOCAL_OFFLINE=1 exec unshare --net bash -ec 'ip link set lo up; exec "$@"' - "$0" "$@"
fi

# Replies are cached by address, so a campaign resumes only on the same port.
address=127.0.0.1:${LOCAL_PORT:-18731}
context=8192
# Flash attention is slow on a processor.
ollama=(env HOME="$kept" OLLAMA_HOST="$address" OLLAMA_NO_CLOUD=1 OLLAMA_CONTEXT_LENGTH="$context"
    OLLAMA_FLASH_ATTENTION=0 "$kept/ollama/bin/ollama")
: >"$kept/server.log"
"${ollama[@]}" serve >>"$kept/server.log" 2>&1 &
server=$!
trap 'kill "$server"' EXIT
until grep -q 'Listening on' "$kept/server.log"; do
    kill -0 "$server"
    sleep 1
done
"${ollama[@]}" show "$name" >/dev/null 2>&1 ||
    "${ollama[@]}" create "$name" --file "$kept/$name/Modelfile" --quantize q8_0

"$build/cornercase" campaign 5321 --driver smtp --section 4.1.1.9 --target aiosmtpd --target smtpd \
    --provider ollama --model "$name" --base-url "http://$address" \
    --context-tokens "$context" --max-reply-tokens 2000 "$@"
