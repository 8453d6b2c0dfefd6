package org.eagerops;

import java.util.List;
import java.util.function.Function;

/**
 * Calls in which Python calls lambdas back. {@code _conversation.py} is the other half.
 *
 * <p>While one is under way, a thread of Python's serves all requests of the Java thread. A lambda
 * still runs on that Java thread, below its caller, so its exceptions need no carrying.
 */
final class Conversation {
    /** It takes the arguments from position 1 on, and never gives null. */
    interface Lambda extends Function<Object[], Object> {}

    private final long number = Interruption.nextNumber();
    private final Handle python = Bridge.callDirectly("begin_conversation", number);
    private final Ledger.Entry entry = Ledger.open(python, 0, false);
    /** Those of the innermost call that has any. */
    private List<Lambda> lambdas = List.of();

    private Conversation() {}

    static boolean isUnderWay() {
        return ThreadState.current().conversation != null;
    }

    /** Calls a function that may call these lambdas, which it knows by their positions. */
    static <T> T call(String function, List<Lambda> lambdas, Object... arguments) {
        ThreadState thread = ThreadState.current();
        if (thread.conversation != null) {
            return thread.conversation.callWith(function, lambdas, arguments);
        }
        Conversation own = thread.conversation = new Conversation();
        try {
            return own.callWith(function, lambdas, arguments);
        } finally {
            thread.conversation = null;
            Bridge.callDirectly("end_conversation", own.python, own.number);
            own.entry.release();
        }
    }

    /** Has the request in this mailbox served, and answers its questions meanwhile. */
    @SuppressWarnings("try")
    void serve(Mailbox mailbox) {
        StackTraceElement caller = usersLine();
        Bridge.callDirectly("request", python, mailbox.address(), String.valueOf(caller.getFileName()), caller.getLineNumber());
        while (true) {
            try (Scope scope = Scope.open()) {
                Object[] question = Interruption.during(number, () -> tell("next_question"));
                if (question == null) {
                    return;
                }
                answer(question);
            }
        }
    }

    private <T> T callWith(String function, List<Lambda> own, Object[] arguments) {
        List<Lambda> outer = lambdas;
        lambdas = own;
        try {
            return Bridge.call(function, arguments);
        } finally {
            lambdas = outer;
        }
    }

    private void answer(Object[] question) {
        try {
            Object result = lambdas.get(Math.toIntExact((Long) question[0])).apply(question);
            Bridge.callDirectly("tell", python, "answer", result);
        } catch (Throwable thrown) {
            tell("give_up");
            throw thrown;
        }
    }

    private <T> T tell(String method) {
        return Bridge.callDirectly("tell", python, method);
    }

    static StackTraceElement usersLine() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> !isLibrary(frame.getClassName())).findFirst())
                .map(StackWalker.StackFrame::toStackTraceElement)
                .orElseGet(() -> new StackTraceElement("", "", "Java", 1));
    }

    private static boolean isLibrary(String className) {
        return className.startsWith("java.") || className.matches("org\\.eagerops\\.[^.]+");
    }
}
