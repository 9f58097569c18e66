#!/bin/sh
# One turn of a chat. Needs HINDSIGHT_URL and HINDSIGHT_KEY.
set -eu

call() {
    path=$1
    shift
    curl --fail-with-body -sS -H "Authorization: Bearer $HINDSIGHT_KEY" \
        "$HINDSIGHT_URL/api/v1/$path" "$@"
    echo
}

# Before the bot replies: the memory block, for its system prompt.
call recall.txt -d user_id=example-user -d conversation_id=example-chat \
    --data-urlencode "query=I wear size L. Which jacket fits?"

# Afterwards: record the turn. Send allow_review=true only if the user has agreed.
call turns -d user_id=example-user -d conversation_id=example-chat \
    -d turn_id=1 -d allow_review=true \
    --data-urlencode "query=I wear size L. Which jacket fits?" \
    --data-urlencode "answer=The trail jacket comes in L."
