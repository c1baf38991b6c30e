#!/bin/sh
# Usage: daily-scan.sh FOLDER
# Scans with the topicwise.yaml and .env in FOLDER. Prints only if something needs attention, which cron then mails.
cd "${1:?Name the folder that holds topicwise.yaml and .env}" || exit 2
PATH="$PATH:/usr/local/bin"

topicwise scan --env-file .env >last-scan.txt 2>&1
status=$?
[ "$status" -eq 0 ] || cat last-scan.txt
exit "$status"
