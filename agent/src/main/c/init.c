/*
 * The first process of a database container. It runs the agent, collects orphans, and is the watchdog: postgres must
 * not outlive an agent that has died or frozen, and nothing inside the JVM could see to that.
 *
 * On descriptor 3 the agent writes 64-bit numbers, each promising the next within so many milliseconds.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    HEARTBEAT_DESCRIPTOR = 3,
    FIRST_HEARTBEAT_WITHIN_MS = 120000,
    LONGEST_WAIT_MS = 60000,
    /* An agent that fails sooner than this is left to the kubelet, whose back-off and restart count show it. */
    RESTART_IF_IT_RAN_FOR_MS = 10000,
};

static bool stopping;

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void log_error(const char *message) {
    char stamp[32];
    struct tm parts;
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    dprintf(STDOUT_FILENO, "{\"time\":\"%s\",\"level\":\"error\",\"logger\":\"init\",\"message\":\"%s\"}\n", stamp, message);
}

static _Noreturn void die(const char *message) {
    log_error(message);
    _exit(1);
}

static pid_t parent_of(pid_t pid) {
    char path[32], stat[512];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return -1;
    ssize_t length = read(file, stat, sizeof stat - 1);
    close(file);
    if (length <= 0) return -1;
    stat[length] = '\0';
    /* The program's name, in parentheses, may hold anything. */
    const char *after_name = strrchr(stat, ')');
    int parent;
    return after_name && sscanf(after_name, ") %*c %d", &parent) == 1 ? parent : -1;
}

/* Orphans become children of this process, so killing children until none is left kills every descendant. */
static void kill_descendants(void) {
    for (;;) {
        DIR *processes = opendir("/proc");
        if (!processes) die("cannot list /proc");
        for (struct dirent *entry; (entry = readdir(processes));) {
            pid_t pid = atoi(entry->d_name);
            if (pid > 0 && parent_of(pid) == getpid()) kill(pid, SIGKILL);
        }
        closedir(processes);
        pid_t ended;
        while ((ended = waitpid(-1, NULL, WNOHANG)) > 0) {}
        if (ended < 0) return;
        usleep(2000);
    }
}

static pid_t start_agent(char **command, int heartbeats) {
    pid_t agent = fork();
    if (agent < 0) die("cannot fork");
    if (agent > 0) return agent;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (dup2(heartbeats, HEARTBEAT_DESCRIPTOR) >= 0) execv(command[0], command);
    die("cannot run the agent");
}

/* Returns the agent's exit status, or 1 once it has missed a heartbeat. */
static int supervise(pid_t agent, int signals, int heartbeats) {
    int64_t deadline = now_ms() + FIRST_HEARTBEAT_WITHIN_MS;
    for (;;) {
        struct pollfd sources[] = {{signals, POLLIN, 0}, {heartbeats, POLLIN, 0}};
        int64_t left = deadline - now_ms();
        poll(sources, 2, left < 0 ? 0 : left > LONGEST_WAIT_MS ? LONGEST_WAIT_MS : (int)left);

        int64_t promise;
        if (sources[1].revents & POLLIN && read(heartbeats, &promise, sizeof promise) == sizeof promise) {
            deadline = now_ms() + promise;
        }
        struct signalfd_siginfo received;
        if (sources[0].revents & POLLIN && read(signals, &received, sizeof received) == sizeof received
                && received.ssi_signo != SIGCHLD) {
            stopping = true;
            kill(agent, SIGTERM);
        }
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == agent) return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
        if (now_ms() > deadline) {
            kill_descendants();
            log_error("the agent missed its heartbeat");
            return 1;
        }
    }
}

int main(int count, char **arguments) {
    if (count < 2) die("usage: init PROGRAM [ARGUMENT...]");
    sigset_t handled;
    sigemptyset(&handled);
    sigaddset(&handled, SIGCHLD);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGTERM);
    sigprocmask(SIG_BLOCK, &handled, NULL);
    int signals = signalfd(-1, &handled, SFD_CLOEXEC);
    if (signals < 0) die("cannot take on signals");
    /* Process 1 gets the orphans anyway. In a pod that shares its process namespace, this is not process 1. */
    if (getpid() != 1 && prctl(PR_SET_CHILD_SUBREAPER, 1) < 0) die("cannot take on orphans");

    for (;;) {
        int heartbeats[2];
        if (pipe2(heartbeats, O_CLOEXEC) < 0) die("cannot make a pipe");
        int64_t started = now_ms();
        int status = supervise(start_agent(arguments + 1, heartbeats[1]), signals, heartbeats[0]);
        kill_descendants();
        close(heartbeats[0]);
        close(heartbeats[1]);
        if (stopping || now_ms() - started < RESTART_IF_IT_RAN_FOR_MS) return status;
        log_error("the agent is gone, so postgres was killed; starting the agent again");
    }
}
