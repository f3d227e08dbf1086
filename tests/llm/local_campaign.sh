#!/usr/bin/env bash
# local_campaign.sh [CAMPAIGN-OPTION...]: takes a small model behind llama.cpp through every stage,
# on SMTP's NOOP command and two servers.
# It needs micromamba. The server and the model are kept under the build folder.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
build=${CORNERCASE_BUILD:-$here/../../build}
repository=${LOCAL_MODEL:-HuggingFaceTB/SmolLM2-360M-Instruct}
kept=$build/local-model
name=${repository##*/}

mkdir -p "$kept"
[ -x "$kept/llama/bin/llama-server" ] ||
    micromamba create --quiet --yes --prefix "$kept/llama" --channel conda-forge 'llama.cpp=*=cpu*'
if [ ! -f "$kept/$name.gguf" ]; then
    python3 -m venv "$kept/python"
    "$kept/python/bin/pip" install --quiet gguf huggingface_hub safetensors
    "$kept/python/bin/python" "$here/make_gguf.py" "$repository" "$kept/$name.new"
    mv "$kept/$name.new" "$kept/$name.gguf"
fi

# Replies are cached by address, so a campaign resumes only on the same port.
port=${LOCAL_PORT:-18731}
"$kept/llama/bin/llama-server" --model "$kept/$name.gguf" --host 127.0.0.1 --port "$port" \
    --threads "${LOCAL_THREADS:-1}" --parallel 1 --ctx-size 8192 --temp 0 \
    --flash-attn off --cache-type-k f32 --cache-type-v f32 >"$kept/$name.log" 2>&1 &
server=$!
trap 'kill "$server"' EXIT
until grep -q 'listening on' "$kept/$name.log"; do
    kill -0 "$server"
    sleep 1
done

"$build/cornercase" campaign 5321 --driver smtp --section 4.1.1.9 --target aiosmtpd --target smtpd \
    --provider llama.cpp --model "$name" \
    --base-url "http://127.0.0.1:$port" --max-reply-tokens 1000 --model-timeout 3600 --attempts 10 "$@"
