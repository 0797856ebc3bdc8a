package dev.oidproxy.proxy;

import dev.oidproxy.config.Settings;
import dev.oidproxy.proxy.internal.fence.Fence;
import dev.oidproxy.proxy.internal.fence.FencedReads;

/** What all connections share. Each part is safe for any thread. */
record Services(
        Settings.Limits limits,
        Budgets budgets,
        Dialer dialer,
        Topology topology,
        Journal journal,
        IdAssigner assigner,
        CollectionKinds collections,
        Readers readers,
        Fence fence,
        FencedReads fencedReads,
        boolean guardsIdentity,
        Complaints complaints) {}
