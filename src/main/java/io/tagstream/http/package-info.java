/** Internal. The HTTP routes, the Prometheus metrics and the dashboard. */
package io.tagstream.http;
