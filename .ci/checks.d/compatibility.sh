#!/bin/bash
# Holds this commit against each release in .ci/releases: the exported Go API may
# only grow, and the fixtures of its stored formats must be unchanged, and open.
set -euo pipefail

apidiff="${CI_TOOLS:?names a folder for programs}/apidiff/apidiff"
[ -x "$apidiff" ] || GOBIN=$(dirname "$apidiff") go install golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
module=$(go list -m)
"$apidiff" -m -w "$work/now.api" "$module"

# Fixtures are matched by content, since folders may move.
fixture='/testdata/(saved/|format[0-9]+/|v[0-9]+\.)'
git ls-files | grep -E "$fixture" | git hash-object --stdin-paths >"$work/fixtures"

while read -r release; do
	echo "release $release"
	mkdir "$work/$release"
	git archive "$release" | tar -x -C "$work/$release"
	(cd "$work/$release" && "$apidiff" -m -w "$work/$release.api" "$module")
	"$apidiff" -m -incompatible "$work/$release.api" "$work/now.api" >"$work/broken" 2>"$work/notes" || {
		cat "$work/notes"
		exit 1
	}
	if [ -s "$work/broken" ]; then
		cat "$work/broken"
		exit 1
	fi

	git ls-tree -r "$release" | grep -E "$fixture" | while read -r _ _ hash path; do
		grep -q "$hash" "$work/fixtures" || {
			echo "the fixture $path has been changed or removed"
			exit 1
		}
	done
done <.ci/releases

# opens PACKAGE TEST fails too where the test is gone or skips.
opens() {
	go test "$1" -run "^$2\$" -v >"$work/log" || true
	if ! grep "^--- PASS: $2 " "$work/log"; then
		cat "$work/log"
		exit 1
	fi
}
opens ./interpreter TestFormat1StillRestores
opens ./interpreter TestACheckpointOfFormat1StillResumes
opens ./sim TestAsAUser
opens ./internal/verify/record TestRecordsOfEveryFormatReplay
opens ./internal/verify/eval TestWhatUsersStoredInFormat1StillRuns
opens ./internal/verify/utterance TestWordsOfFormat1StillOpen
opens ./internal/serve/threads TestTheDatabaseOfEveryReleaseGoesOn
opens ./cmd/callflow TestTheCallsOfEveryReleaseOpen
opens ./cmd/callflow TestNoCommandFlagOrRouteIsLost
