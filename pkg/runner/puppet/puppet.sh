# shellcheck shell=bash
# Runs Puppet in one of its modes. Puppet takes data only from files with names
# of its own choosing, so links with those names lead to the memory files.
set -eu
mode=$1 puppet=$2 scratch=$3 modules=$4 manifest=$5 node=$6

settings=(
  --color false --no-report --no-manage_internal_file_permissions
  --confdir "$scratch" --codedir "$scratch/code" --ssldir "$scratch/ssl"
  --vardir "$scratch" --publicdir "$scratch" --logdir "$scratch" --rundir "$scratch"
  --basemodulepath "$modules"
)
[[ -z ${TUTTI_INPUTS-} ]] || ln -s "$TUTTI_INPUTS" "$scratch/inputs.json"

case $mode in
puppet)
  # 2 means that there were changes, and no failures.
  "$puppet" apply "${settings[@]}" --detailed-exitcodes "$manifest" || exit $(($? == 2 ? 0 : $?))
  ;;
puppet-facts)
  "$puppet" facts find "${settings[@]}" --log_level warning --render-as json >"$TUTTI_PRODUCT"
  ;;
puppet-compile)
  mkdir "$scratch/facts"
  ln -s "$TUTTI_FACTS" "$scratch/facts/$node.json"
  "$puppet" catalog compile "$node" "${settings[@]}" --log_level warning --render-as rich_data_json --manifest "$manifest" \
    --facts_terminus json --server_datadir "$scratch" --client_datadir "$scratch" >"$TUTTI_PRODUCT"
  ;;
puppet-apply)
  # Given a catalog, Puppet ignores --detailed-exitcodes. Its summary tells instead.
  "$puppet" apply "${settings[@]}" --lastrunfile "$scratch/summary.yaml" --catalog "$TUTTI_CATALOG"
  summary=$(<"$scratch/summary.yaml")
  [[ $summary == *' failed: 0'* && $summary == *' failed_to_restart: 0'* ]] || exit 4
  ;;
esac
