/* Preloaded into a process, this delays its writes and syncs of *.jsonl files. SlowDisk.java sets the delays. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A delay is in milliseconds; a negative one lasts until it is changed. */
static volatile struct {
    int write_delay, sync_delay, delayed_calls;
} *control;

__attribute__((constructor)) static void map_control(void) {
    int fd = open(getenv("SLOW_DISK_CONTROL"), O_RDWR);
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (control == MAP_FAILED) abort();
    close(fd);
}

static int is_log(int fd) {
    char link[32], path[4096];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, path, sizeof path);
    return length > 6 && memcmp(path + length - 6, ".jsonl", 6) == 0;
}

static void hold(int fd, volatile int *delay) {
    if (*delay == 0 || !is_log(fd)) return;
    __sync_fetch_and_add(&control->delayed_calls, 1);
    int millis = *delay;
    if (millis > 0) usleep(millis * 1000);
    while (*delay < 0) usleep(10000);
}

ssize_t write(int fd, const void *bytes, size_t length) {
    if (control) hold(fd, &control->write_delay);
    return syscall(SYS_write, fd, bytes, length);
}

int fsync(int fd) {
    if (control) hold(fd, &control->sync_delay);
    return syscall(SYS_fsync, fd);
}
