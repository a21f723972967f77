# shellcheck shell=bash disable=SC2154 # guest.sh sets top.
# A workflow that books too much, and the same with the profile that jobsum advised.

run_workflow() { # DIRECTORY [SNAKEMAKE OPTION]...
	local name=$1
	shift
	site "$name"
	as-user snakemake --snakefile "$top/Snakefile" --directory "/home/alice/$name" --jobs 2 --scheduler greedy "$@" \
		--cluster 'sbatch --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}' >>output.txt 2>&1
	echo $? >"$name.status"
	await queue_is_empty
	cp "/home/alice/$name/total.txt" "$name.txt"
}

scenario_snakemake() {
	run_workflow wasteful
	mkdir profile
	jobsum advise wasteful --format snakemake >profile/config.yaml 2>>output.txt
	jobsum advise wasteful >>output.txt
	run_workflow advised --profile "$PWD/profile"

	# Later versions name a job as this one is.
	site commented
	as-user sbatch -o /dev/null -J 0f8fad5b-d9cb-469f-a165-70867728950e --comment 'rule_count_wildcards_a b' --wrap 'sleep 3' >>output.txt
	await queue_is_empty
	jobsum advise commented --json >commented.json
}
