/**
 * Serves a running service over HTTP: the API, the health probes, the Prometheus metrics and the
 * dashboard. Not part of the library's API.
 *
 * <p>A new public route goes in {@code ApiRoutes}, and one that only the dashboard uses in {@code
 * DashboardRoutes}.
 */
@NullMarked
package io.tagstream.http;

import org.jspecify.annotations.NullMarked;
