package org.eagerops;

/** What belongs to one Java thread. Python cannot keep it, since it may see each call as a new thread. */
final class ThreadState {
    private static final ThreadLocal<ThreadState> STATES = ThreadLocal.withInitial(ThreadState::new);

    final boolean isVirtual = VirtualThreads.isCurrent();
    /** The innermost open scope. */
    Scope scope;
    /** Not null while Python may call this thread's lambdas. */
    Conversation conversation;
    long calls;

    static ThreadState current() {
        return STATES.get();
    }
}
