package org.eagerops;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import org.eagerops.internal.Host;

/**
 * Memory that both sides see, for one call at a time. {@code _mailbox.py} is the other half.
 *
 * <p>A request's words fill it from the start, and its bytes from the end.
 */
final class Mailbox {
    static final int SIZE = 1 << 16;
    private static final int HEADER = 2 * Long.BYTES;
    private static final int LARGEST = Integer.MAX_VALUE - 15;

    private final Host host;
    private final ByteBuffer shared = allocate(SIZE);
    private final long address;
    private final Runnable serve;
    /** The shared memory, or a larger buffer for a request that outgrew it. */
    private ByteBuffer request;
    private int wordBytes;
    private int blobBytes;

    Mailbox(Host host) {
        this.host = host;
        this.address = host.addressOf(shared);
        this.serve = host.connect(address);
    }

    /** The server has Python replace the request with the reply, as {@link #serve} does. */
    Object call(Device device, Handle function, Object[] arguments, Consumer<Mailbox> server) {
        request = shared;
        wordBytes = HEADER;
        blobBytes = 0;
        try {
            Wire.write(device, this);
            word(function.id());
            for (Object argument : arguments) {
                Wire.write(argument, this);
            }
            request.putLong(0, wordBytes / Long.BYTES);
            Ledger.writeReleases(this);
            request.putLong(Long.BYTES, wordBytes / Long.BYTES);
            if (request != shared) {
                shared.clear().putLong(Wire.SPILLED).putLong(host.addressOf(request)).putLong(request.capacity());
            }
            server.accept(this);
            return Wire.read(reply());
        } finally {
            request = null;
        }
    }

    void serve() {
        serve.run();
    }

    long address() {
        return address;
    }

    Mailbox word(long word) {
        reserve(Long.BYTES);
        request.putLong(wordBytes, word);
        wordBytes += Long.BYTES;
        return this;
    }

    void blob(ByteBuffer bytes) {
        int length = bytes.remaining();
        reserve(length);
        blobBytes += length;
        request.put(request.capacity() - blobBytes, bytes, bytes.position(), length);
        word(blobBytes).word(length);
    }

    private ByteBuffer reply() {
        if (shared.getLong(0) != Wire.SPILLED) {
            return shared.clear();
        }
        // Python keeps that memory until this mailbox's next call.
        return host.view(shared.getLong(8), (int) shared.getLong(16), () -> {}).order(ByteOrder.nativeOrder());
    }

    private void reserve(int bytes) {
        long needed = (long) wordBytes + blobBytes + bytes;
        if (needed <= request.capacity()) {
            return;
        }
        if (needed > LARGEST - SIZE) {
            throw new InvalidArgumentException("the arguments of one call cannot exceed 2 GiB");
        }
        ByteBuffer larger = allocate((int) Math.min(Math.max(needed + SIZE, 2L * request.capacity()), LARGEST) & -Long.BYTES);
        larger.put(0, request, 0, wordBytes);
        larger.put(larger.capacity() - blobBytes, request, request.capacity() - blobBytes, blobBytes);
        request = larger;
    }

    private static ByteBuffer allocate(int size) {
        return ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
    }
}
