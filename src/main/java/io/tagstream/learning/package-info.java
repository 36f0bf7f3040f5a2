/** Internal. One class per update rule, each written against {@code Labellings}. */
package io.tagstream.learning;
