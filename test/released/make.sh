#!/usr/bin/env bash
# Usage: make.sh BINARY FOLDER [EMPTY-POSTGRESQL-DATABASE-URL]
#
# Has a released binary store a little of everything in a new folder under
# testdata. Never make a folder again: the tests read it as it was released.
set -euo pipefail
onceward=$(realpath "$1")
mkdir "$2" && cd "$2"
export ONCEWARD_DATA=data
if [ $# = 3 ]; then
	mkdir -m 700 data
	head -c 32 /dev/urandom | base64 >data/seal.key
	ONCEWARD_SEAL_KEY=$(cat data/seal.key)
	export ONCEWARD_DB=$3 ONCEWARD_SEAL_KEY
fi
url=http://127.0.0.1:7499
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT

api() { curl -fsS -X "$1" -H "Authorization: Bearer $(cat data/admin.key)" "$url$2" ${3:+-d "$3"}; }
eventually() { for _ in $(seq 600); do "$@" >/dev/null 2>&1 && return; sleep 0.1; done; return 1; }
is() { api GET "$1" | jq -e "$2"; }
# submit TURN KEY COMMAND STATE [FIELDS] submits a command, and waits until the call is in that state.
submit() {
	api POST "/v1/turns/$1/calls" '{"key": "'"$2"'", "tool": "terminal", "args": {"operation": "run", "args": {"command": "'"$3"'"}}'"${5:-}"'}' >/dev/null
	eventually is "/v1/calls/$1.$2" ".state == \"$4\""
}
decide() {
	api POST "/v1/calls/$1/decision" '{"decision": "'"$2"'"}' >/dev/null
	eventually is "/v1/calls/$1" '.state == "settled"'
}

"$onceward" serve --listen "${url#http://}" --approval-timeout 24h &
server=$!
eventually curl -fs "$url/readyz"
"$onceward" desktop --server "$url" --state desktop --name laptop --root /usr --allow terminal \
	--pair "$(api POST /v1/pairings '{"user": "user-1"}' | jq -r .code)" &
desktop=$!
eventually is /v1/devices '.items | length == 1'
device=$(jq -r .deviceId desktop/device.json)
open() { api PUT "/v1/turns/$1" '{"user": "user-1", "deviceId": "'"$device"'", "chatId": "chat", "chatTitle": "A chat"}' >/dev/null; }

# Credentials, and a console sign-in.
key() { api POST /v1/keys "$1"; }
revoked=$(key '{"role": "backend"}')
api DELETE "/v1/keys/$(jq -r .id <<<"$revoked")" >/dev/null
jq -n --argjson backend "$(key '{"role": "backend"}')" --argjson auditor "$(key '{"role": "auditor"}')" \
	--argjson agent "$(key '{"role": "agent", "user": "user-1"}')" --argjson revoked "$revoked" \
	--argjson session "$(api POST /v1/sessions '{"user": "user-1"}')" \
	'{backend: $backend.key, auditor: $auditor.key, agent: $agent.key, revoked: $revoked.key, session: $session.token}' >credentials.json
curl -fsS -o /dev/null "$url/sign-in?code=$(api POST /v1/sign-ins | jq -r .code)"
api POST /v1/sign-ins >/dev/null

# Settled calls, in a turn that is long enough to have several index entries, and remembered answers.
open done
for i in $(seq 20); do submit done "k$i" "echo $i" settled; done
submit done failed 'exit 4' settled
for decision in allow_chat always_allow skip; do
	submit done "$decision" "echo $decision" awaiting_approval ', "approval": true'
	decide "done.$decision" "$decision"
done
api POST /v1/turns/done/end >/dev/null
"$onceward" keys public >public.key
api GET /v1/checkpoint | jq -j .checkpoint >checkpoint

# An erased user.
api PUT /v1/turns/erased '{"user": "user-2", "chatTitle": "A private chat"}' >/dev/null
api POST /v1/turns/erased/calls '{"key": "k1", "tool": "note", "args": {"text": "private"}}' >/dev/null
"$onceward" erase --user user-2 --yes

# Open calls. The desktop dies while it runs one, and before it can deliver the result of another.
open open
submit open running 'sleep 600' running ', "slot": "deploy"'
submit open queued 'echo queued' queued ', "slot": "deploy"'
open waiting
submit waiting k1 'echo waiting' awaiting_approval ', "approval": true'
submit open undelivered 'sleep 10; echo undelivered' running
"$onceward" export --content >export.jsonl
"$onceward" export --content --call erased.k1 >export-call.jsonl
"$onceward" backup backup.onceward
kill $server && wait $server
eventually grep -q exitCode.*undelivered desktop/journal
kill -9 $desktop
rm -f data/*.lock desktop/*.lock
if [ $# = 3 ]; then
	# Plain SQL, without the lines that only psql understands.
	pg_dump --no-owner --rows-per-insert 100 "$3" | grep -v '^\\' >postgres.sql
fi
