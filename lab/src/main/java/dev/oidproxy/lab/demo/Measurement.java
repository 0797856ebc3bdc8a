package dev.oidproxy.lab.demo;

/** What one run of an experiment found. */
interface Measurement {
    void print(Screen screen);
}
