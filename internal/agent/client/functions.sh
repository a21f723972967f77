# shellcheck shell=sh disable=SC2154 # jobmon shell defines _jobmon_program.
# For bash and dash, and safe under set -euo pipefail.

telemetry_start() {
	if [ -n "${_jobmon_active:-}" ]; then
		echo 'jobmon: telemetry_start: measuring already' >&2 || :
	elif "$_jobmon_program" start "$@"; then
		_jobmon_active=1
		_jobmon_set_traps || :
	fi
	return 0
}

telemetry_stop() {
	_jobmon_stop "${1:-$?}"
}

# Records and returns a status.
_jobmon_stop() {
	case $1 in
	*[!0-9]*)
		echo 'jobmon: telemetry_stop: the status is not a number' >&2 || :
		[ -z "${_jobmon_active:-}" ] || "$_jobmon_program" stop || :
		_jobmon_active=
		return 0
		;;
	esac
	if [ -n "${_jobmon_active:-}" ]; then
		_jobmon_active=
		"$_jobmon_program" stop --status "$1" || :
	fi
	return "$1"
}

_jobmon_set_traps() {
	_jobmon_EXIT=- _jobmon_TERM=- _jobmon_INT=-
	_jobmon_traps=$(trap)
	# dash shows a subshell none of its traps.
	if [ -z "$_jobmon_traps${BASH_VERSION:-}" ] && _jobmon_file=$(mktemp 2>/dev/null); then
		trap >|"$_jobmon_file"
		_jobmon_traps=$(cat "$_jobmon_file")
		rm -f "$_jobmon_file"
	fi
	eval "$(printf '%s\n' "$_jobmon_traps" | sed 's/^trap -- /_jobmon_note /')"
	# "&& :" keeps $? for the script's own trap, and keeps set -e from acting on it.
	case $_jobmon_EXIT in
	_jobmon_stop*) ;;
	-) trap '_jobmon_stop $? && :' EXIT ;;
	*) _jobmon_chain '$?' "$_jobmon_EXIT" EXIT ;;
	esac
	_jobmon_catch TERM 143 "$_jobmon_TERM"
	_jobmon_catch INT 130 "$_jobmon_INT"
}

_jobmon_note() {
	case ${2#SIG} in
	EXIT) _jobmon_EXIT=$1 ;;
	TERM) _jobmon_TERM=$1 ;;
	INT) _jobmon_INT=$1 ;;
	esac
}

# A signal that the script ignores stays ignored; one that killed it still does.
_jobmon_catch() {
	case $3 in
	'' | _jobmon_stop*) ;;
	-) _jobmon_chain "$2" "trap - $1; kill -s $1 \$\$" "$1" ;;
	*) _jobmon_chain "$2" "$3" "$1" ;;
	esac
}

_jobmon_chain() {
	# shellcheck disable=SC2064 # The script's own trap is spliced in now.
	trap "_jobmon_stop $1 && :
$2" "$3"
}
