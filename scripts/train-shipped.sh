#!/usr/bin/env bash
# Trains the shipped adapter from that of release 0.1.0, in about 100 minutes on two cores.
#   scripts/train-shipped.sh CORPORA_FOLDER OUT_FOLDER
# The result is OUT_FOLDER/tables/adapter.safetensors. After an interruption, the same command resumes.
set -euo pipefail
corpora=$(realpath "$1")
mkdir -p "$2"
out=$(realpath "$2")
cd "$(dirname "$0")/.."

git show 21c13eb:src/qtod/generation/adapters/base.safetensors >"$out/start.safetensors"

common=(--precision "${PRECISION:-int8}" --frozen-blocks 6 --batch-tokens 3000 --warmup-steps 20)
for name in smd smd smd camrest mwoz; do
    common+=(--corpus "$corpora/$name")
done

qtod train "${common[@]}" --corpus "$corpora/smd" --start "$out/start.safetensors" --out "$out/corpora" \
    --examples 12000 --corpus-share 0.93 --learning-rate 6e-4 --decay-share 0.1 --seed 11

# The starting adapter has not seen these, so they make up much of the second run.
for file in src/qtod/training/dialogues/{gear,goods,media,places,work,world}-*.txt; do
    common+=(--dialogues "$file")
done
qtod train "${common[@]}" --start "$out/corpora" --out "$out/tables" \
    --examples 36000 --steps 1200 --corpus-share 0.68 --learning-rate 5e-4 --decay-share 0.9 --seed 12
