/** Internal. Vector and scalar arithmetic behind one facade, with identical bits on both paths. */
package io.tagstream.math;
