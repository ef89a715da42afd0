#!/bin/sh
# Fuzzes the targets in turn, or all of them, each from where its last run ended.
#     fuzz/run.sh SECONDS [TARGET...]
set -eu
cd "$(dirname "$0")/.."
seconds=$1
shift
fuzzer=${FUZZER:-build-fuzz/fuzz/fuzzer}

# The words that a reader knows are the short strings of its source, so no list of them can go stale.
dictionary() {
    case $1 in
    obj | stl | ply) sources="src/formats/mesh/$1.c src/formats/mesh/text.c src/formats/mesh/load.c" ;;
    gltf | dae) sources="src/formats/mesh/$1*.c" ;;
    3mf) sources="src/formats/mesh/3mf.c src/formats/mesh/slicer.c" ;;
    task | contract) sources="src/formats/task/task_file.c src/formats/text/setting_text.c docs/prompts.md docs/files.md" ;;
    scene) sources="docs/scenes.md" ;;
    log | trajectory) sources="src/formats/log/*.c" ;;
    prompt) sources="src/colliders/prompt/lexicon.c src/colliders/prompt/words.c" ;;
    *) sources=/dev/null ;;
    esac
    # shellcheck disable=SC2086
    {
        echo 1e308 1e-320 2147483647 4294967296 nan inf
        grep -ho '"[^"%\\]*"\|`[a-z_0-9]*`' $sources | tr -d '"`'
    } | tr -cs '!-~' '\n' | sort -u | if [ "$1" = prompt ]; then sed 's/_/ /g; s/.*/" & "/'; else sed 's/.*/"&"/'; fi |
        grep -v '^""$'
}

status=0
for target in ${*:-$("$fuzzer")}; do
    folder=build-fuzz/runs/$target
    mkdir -p "$folder/corpus"
    dictionary "$target" >"$folder/words.dict"
    case $target in
    state) length=64 ;;
    prompt) length=400 ;;
    *) length=4096 ;;
    esac
    echo "Fuzzing $target for $seconds s; the log is $folder/log.txt"
    if ! "$fuzzer" "$target" "$folder/corpus" -dict="$folder/words.dict" -artifact_prefix="$folder/" \
        -max_total_time="$seconds" -max_len="$length" -timeout=10 -rss_limit_mb=2048 -print_final_stats=1 \
        -len_control=20 -entropic_scale_per_exec_time=1 2>"$folder/log.txt"; then
        grep -A 30 'ERROR\|runtime error\|It is not true' "$folder/log.txt" | head -n 40
        status=1
    fi
    grep 'DONE\|^Done\|Test unit written' "$folder/log.txt" || true
done
exit "$status"
