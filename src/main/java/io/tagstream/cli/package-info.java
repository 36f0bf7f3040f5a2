/** Internal. The commands: options, messages and exit statuses around the packages below. */
package io.tagstream.cli;
