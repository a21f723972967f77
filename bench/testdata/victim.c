// The workloads whose slowdown the benchmark measures. The first argument names one.
#define _GNU_SOURCE
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double read_clock(clockid_t clock) {
	struct timespec t;
	clock_gettime(clock, &t);
	return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static double now(void) { return read_clock(CLOCK_MONOTONIC); }

// gaps returns the share of its time in which the loop did not run.
static double gaps(double seconds) {
	double began = now(), last = began, lost = 0;
	while (last < began + seconds) {
		double t = now();
		if (t - last > 1e-6)
			lost += t - last;
		last = t;
	}
	return lost / (last - began);
}

static int to_peer[2], from_peer[2];

static void start_peer(void) {
	char c;
	if (pipe(to_peer) || pipe(from_peer))
		exit(1);
	if (fork() == 0) {
		close(to_peer[1]);
		while (read(to_peer[0], &c, 1) == 1 && write(from_peer[1], &c, 1) == 1) {
		}
		_exit(0);
	}
}

static void ping_pong(void) {
	char c = 0;
	for (int i = 0; i < 100; i++)
		if (write(to_peer[1], &c, 1) != 1 || read(from_peer[0], &c, 1) != 1)
			exit(1);
}

static void fork_exec(void) {
	if (fork() == 0) {
		execl("/bin/true", "true", NULL);
		_exit(1);
	}
	wait(NULL);
}

// time_of returns the mean time of one step.
static double time_of(void (*step)(void), double seconds) {
	double began = now(), steps = 0;
	for (; now() < began + seconds; steps++)
		step();
	return (now() - began) / steps;
}

// A worker uses 2% of a CPU until its input ends, if it is among the first few.
static int worker(int busy) {
	struct pollfd input = {.fd = 0, .events = POLLIN};
	while (poll(&input, 1, atoi(getenv("INDEX")) < busy ? 196 : -1) == 0)
		for (double until = read_clock(CLOCK_THREAD_CPUTIME_ID) + 0.004; read_clock(CLOCK_THREAD_CPUTIME_ID) < until;)
			gaps(0.0002);
	return 0;
}

// Any other workload stays on one CPU. For each line of its input, it runs for that many seconds and prints its result.
int main(int argc, char **argv) {
	if (argc == 3)
		return worker(atoi(argv[2]));
	cpu_set_t cpus;
	sched_getaffinity(0, sizeof cpus, &cpus);
	for (int cpu = 0; CPU_COUNT(&cpus) > 1; cpu++)
		CPU_CLR(cpu, &cpus);
	sched_setaffinity(0, sizeof cpus, &cpus);
	int is_pipe = !strcmp(argv[1], "pipe");
	if (is_pipe)
		start_peer();
	for (double seconds; scanf("%lf", &seconds) == 1; fflush(stdout))
		printf("%.9g\n", !strcmp(argv[1], "gaps") ? gaps(seconds) : time_of(is_pipe ? ping_pong : fork_exec, seconds));
	return 0;
}
