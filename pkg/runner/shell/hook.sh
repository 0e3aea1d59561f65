# shellcheck shell=bash
# Read by bash or a POSIX shell before a script that has outputs. It saves them
# from an EXIT trap, and stands in for `trap` so that the script's own traps
# join that one and do not replace it. The redirections hide it from `set -x`.
{
	# Saves the outputs, except in a subshell, and leaves $? as it was.
	__tutti_save() {
		local __tutti_status=$? __tutti_pid __tutti_rest
		IFS=' ' command read -r __tutti_pid __tutti_rest </proc/self/stat
		case $__tutti_pid in "$$") __tutti_print >|"$__tutti_saved" ;; esac
		return "$__tutti_status"
	} 2>/dev/null

	__tutti_trap() {
		local __tutti_action __tutti_condition __tutti_status=0
		case ${1-} in --) shift ;; -?*) command trap "$@" 2>&1; return ;; esac
		case $#:${1-} in
		0:) command trap; return ;;
		1:* | *:[0-9] | *:[0-9][0-9]) __tutti_action=- ;;
		*) __tutti_action=$1; shift ;;
		esac
		for __tutti_condition; do
			case $__tutti_condition:$__tutti_action in
			0:- | [Ee][Xx][Ii][Tt]:-) set -- "$__tutti_on_exit" ;;
			# Saved before the action too, as the action may call exit.
			0:* | [Ee][Xx][Ii][Tt]:*) set -- "$__tutti_on_exit; $__tutti_action
$__tutti_on_exit" ;;
			# Bash undoes a reset of these when the function that made it returns.
			ERR:- | DEBUG:- | RETURN:-) set -- '' ;;
			RETURN:*) set -- "case \${FUNCNAME-} in trap | __tutti_*) ;; *) $__tutti_action
;; esac" ;;
			*) set -- "$__tutti_action" ;;
			esac
			command trap -- "$1" "$__tutti_condition" 2>&1 || __tutti_status=$?
		done
		return "$__tutti_status"
	} 2>/dev/null

	# shellcheck disable=SC2154 # The runner sets it.
	__tutti_saved=$__tutti_variables
	unset __tutti_variables __tutti_hook
	# `&& :` keeps a failing status from `set -e`.
	__tutti_on_exit='{ __tutti_save && :; } 2>/dev/null'
	# shellcheck disable=SC2064 # The variable holds the action.
	trap "$__tutti_on_exit" EXIT

	# Bash expands no aliases, and a POSIX shell allows no function of this name.
	if [ -n "${BASH_VERSION-}" ] && ! shopt -qo posix; then
		eval 'trap() { __tutti_trap "$@"; } 2>/dev/null'
	fi
	alias trap=__tutti_trap
} 2>/dev/null
