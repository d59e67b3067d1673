#!/bin/sh
# Builds the static site: build.sh DIR [MODULE@VERSION...]. `make site` supplies the tools.
set -eu
site=$(realpath -m "$1")
shift
cd "$(dirname "$0")"

if [ -e "$site" ] && [ ! -f "$site/jupyter-lite.json" ]; then
	echo "$site is in the way: it is not a site. Move it and try again." >&2
	exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go run ../../kernel/internal/modules/bundle "$work/modules" "$@"
rm -rf lib labextension
npx --no-install tsc

GOOS=js GOARCH=wasm go build -tags compiler -ldflags='-s -w' -o "$work/kernel.wasm" ../../cmd/eigenpad-wasm
# Not .gz, which some servers mark for the browser to unpack and others do not.
libdeflate-gzip -12 <"$work/kernel.wasm" >lib/kernel.gzip
cp "$(go env GOROOT)/lib/wasm/wasm_exec.js" lib/

core=$(python -c 'import importlib.util as u; print(u.find_spec("jupyterlab").submodule_search_locations[0])')
npx --no-install build-labextension --core-path "$core/staging" .

mkdir "$work/lite"
cp jupyter-lite.json jupyter_lite_config.json "$work/lite"
here=$PWD
# The config leaves out the environment's other extensions: those built for JupyterLab make the other pages blank.
widgets=$(python -c 'import sys; print(sys.prefix)')/share/jupyter/labextensions/@jupyter-widgets/jupyterlab-manager
course=$(realpath ../../notebooks)
cd "$work/lite"
jupyter lite build --contents "$course" --output-dir "$work/site" --no-sourcemaps \
	--apps lab --apps notebooks --apps tree --apps edit --apps consoles \
	--extra-ignore-contents '\.go$' \
	--LiteBuildConfig.federated_extensions="$here/labextension" \
	--LiteBuildConfig.federated_extensions="$here/../addons/labextensions/eigenpad-outputs" \
	--LiteBuildConfig.federated_extensions="$widgets" >"$work/log" 2>&1 || {
	cat "$work/log" >&2
	exit 1
}
# JupyterLite's own root drops the fragment, and its doc/tree reloads for ever.
cp "$here/index.html" "$work/site"
sed 's|lab/index|../../lab/index|' "$here/index.html" >"$work/site/doc/tree/index.html"
mv "$work/modules" "$work/site/modules"

rm -rf "$site"
mkdir -p "$(dirname "$site")"
mv "$work/site" "$site"
echo "The site is in $site"
