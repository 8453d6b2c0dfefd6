/** How Java and Python come to share a process. Nothing here is API, and any of it may change. */
package org.eagerops.internal;
