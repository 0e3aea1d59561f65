# Uses the tutti that is on the PATH, in an empty folder: newcomer.sh PREFIX VERSION
set -euxo pipefail
prefix=$1 version=$2

[[ $(tutti version) == "tutti $version "* ]]
[[ $(tutti __complete undep) == undeploy* ]]

cp -R "$prefix/share/tutti/examples/hello" .
mkdir books
tutti deploy hello --name hello --compute local -i name=Ada -i "directory=$PWD/books"
[[ $(cat books/*/guestbook) == 'Hello, Ada!' ]]
tutti undeploy hello
rmdir books

tutti init first
tutti deploy first --name first -i name=Grace

# What a shell offers for `tutti status <TAB>`. The two functions stand in for readline.
_init_completion() { words=(tutti status '') cword=2 cur='' prev=status; }
compopt() { :; }
(
  set +eu
  source "$prefix/share/bash-completion/completions/tutti"
  __start_tutti
  [[ ${COMPREPLY[*]} == first ]]
)

path=$(tutti outputs first | sed -n 's/^ *path: //p')
[[ $(cat "$path") == 'Hello, Grace!' ]]
tutti undeploy first
[[ ! -e $path ]]
