#!/bin/sh
# Checks Eigenpad on this machine's GPU, and writes REPORT_DIR/report.md.
#
#     run.sh [REPORT_DIR [options for peers.py]]
#
# The time limits add up to less than eight minutes. The status is 0 if every
# check passed; a missed speed target is reported, and is not a failure.
set -u
mkdir -p "${1:-report}" && out=$(cd "${1:-report}" && pwd) || exit 1
[ $# -eq 0 ] || shift
cd "$(dirname "$0")" || exit 1
here=$PWD
rm -f "$out"/*.verdict "$out/speed.md"

# step NAME SECONDS COMMAND... leaves NAME.log and a row for the report.
step() {
	name=$1 limit=$2 began=$(date +%s)
	shift 2
	timeout -k 3 "$limit" "$@" >"$out/$name.log" 2>&1
	status=$?
	case $status in
	0) verdict=passed ;;
	124 | 137) verdict="FAILED: over $limit s" ;;
	*) verdict=FAILED ;;
	esac
	echo "| $name | $verdict | $(($(date +%s) - began)) s |" | tee "$out/$name.verdict"
	return $status
}

if step device 30 ./eigenpad bench --device cuda --op add --size 2 --time 1ms; then
	# Most of this is compiling kernels, so the checks share the card.
	export EIGENPAD_TEST_GPU=1
	step conformance 220 ./backend.test -test.v -test.run Conformance &
	step routes 220 ./backend.test -test.v -test.skip Conformance &
	step package 220 ./cuda.test -test.v &
	grep -ls cuda notebooks/*.ipynb | {
		while read -r notebook; do
			base=$(basename "$notebook")
			(cd notebooks && step "${base%.ipynb}" 220 "$here/eigenpad" run "$base" -o "$out/$base" </dev/null) &
		done
		wait
	}
	wait

	if command -v python3 >/dev/null; then
		step speed 205 python3 peers.py --eigenpad "$here/eigenpad" --report "$out/speed.md" "$@"
	else
		step speed 205 ./eigenpad bench --device cuda --dtype float32,float64
		{ echo 'There is no python3, so no peer ran.' && sed 's/^/    /' "$out/speed.log"; } >"$out/speed.md"
	fi
fi

{
	printf '# Eigenpad on a GPU\n\n'
	{ ./eigenpad version && date -u && grep -E '^(host|cuda)' "$out/device.log"; } | sed 's/^/    /'
	printf '\n## Checks\n\n| step | verdict | time |\n|---|---|---|\n'
	cat "$out"/*.verdict
	grep -l FAILED "$out"/*.verdict | while read -r row; do
		printf '\n### %s\n\n' "$(basename "$row" .verdict)"
		grep -vE '^ *(=== |--- PASS|--- SKIP)' "${row%.verdict}.log" | head -n 60 | sed 's/^/    /'
	done
	[ ! -f "$out/speed.md" ] || { printf '\n## Speed\n\n' && cat "$out/speed.md"; }
} >"$out/report.md"
echo "The report is $out/report.md"
! grep -q FAILED "$out"/*.verdict
